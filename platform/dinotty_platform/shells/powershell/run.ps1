# Takes a staged run from the daemon, applies its folder and variables, and takes them back.
#
# The run's text is in a file. Variables must never be on disk, so they come through a pipe.

$RunFile = [IO.Path]::Combine($Folder, 'run')
$LastRunNumber = ''
$ProgressWatch = [AssignmentWatch]::new()

function Set-RunVariables([string[]] $NamesAndValues) {
    for ($i = 0; $i -lt $NamesAndValues.Count; $i += 2) {
        $name = $NamesAndValues[$i]
        if (-not $Running.OldValues.ContainsKey($name)) {
            $Running.OldValues[$name] = [Environment]::GetEnvironmentVariable($name)
        }
        [Environment]::SetEnvironmentVariable($name, $NamesAndValues[$i + 1])
    }
}

function Enter-RunContext([string] $Cwd, [string[]] $Pagers, [string[]] $Variables) {
    # A progress bar pads the output with spaces, and 5.1 redraws the text that it had covered.
    $Running.Progress = $global:ProgressPreference
    $global:ProgressPreference = 'SilentlyContinue'
    Start-Watch $ProgressWatch ProgressPreference
    $Running.Pagers = $Pagers
    Set-RunVariables $Pagers
    Set-RunVariables $Variables
    if ($Cwd) {
        $origin = $ExecutionContext.SessionState.Path.CurrentLocation.Path
        Microsoft.PowerShell.Management\Set-Location -LiteralPath $Cwd -ErrorAction Stop
        $Running.Origin = $origin
    }
}

function Exit-RunContext {
    if ($Running.Contains('Progress') -and -not $ProgressWatch.Assigned) {
        $global:ProgressPreference = $Running.Progress
    }
    # A pager that the run has chosen stays.
    for ($i = 0; $i -lt $Running.Pagers.Count; $i += 2) {
        $name, $ours = $Running.Pagers[$i, ($i + 1)]
        if ([Environment]::GetEnvironmentVariable($name) -ne $ours) { $null = $Running.OldValues.Remove($name) }
    }
    foreach ($variable in $Running.OldValues.GetEnumerator()) {
        $value = if ($null -eq $variable.Value) { [NullString]::Value } else { $variable.Value }
        [Environment]::SetEnvironmentVariable($variable.Key, $value)
    }
    # If the shell's own folder has been deleted, its nearest ancestor stands in.
    $back = $Running.Origin
    while ($back -and -not (Microsoft.PowerShell.Management\Test-Path -LiteralPath $back)) {
        $back = Microsoft.PowerShell.Management\Split-Path -LiteralPath $back -ErrorAction Ignore
    }
    if ($back) { Microsoft.PowerShell.Management\Set-Location -LiteralPath $back -ErrorAction Ignore }
}

function Format-Literal([string] $Text) {
    "'" + [Language.CodeGeneration]::EscapeSingleQuotedStringContent($Text) + "'"
}

# The daemon shows piped output on its own screen, of which ConPTY knows nothing. On the last row
# their cursors still agree afterwards, so PSReadLine erases none of it. The text above moves along.
function Move-ToLastRow {
    $last = [Console]::WindowTop + [Console]::WindowHeight - 1
    $rows = $last - [Console]::CursorTop
    if ($rows -le 0) { return }
    Write-Terminal "$Esc[${rows}T"
    [Console]::SetCursorPosition(0, $last)
}

# Begins the staged run, if there is one, and returns the text for the host to run.
function Start-StagedRun([int] $Column) {
    if (-not [IO.File]::Exists($RunFile)) { return '' }
    try { $fields = [IO.File]::ReadAllText($RunFile).Split([char] 0) } catch { return '' }
    $number, $text, $shown, $remembered, $cwd, $pipes, $mayExit, $statePipe, $envPipe, $envSize, $pagers = $fields
    if ($number -eq $LastRunNumber) { return '' }
    $script:LastRunNumber = $number

    # The editor has moved to the next line, and the command belongs after the prompt.
    Write-Terminal "$Esc[A$Esc[$($Column + 1)G$Esc[J"
    $Host.UI.WriteLine($shown)
    if (-not $IsPlain) { [Microsoft.PowerShell.PSConsoleReadLine]::AddToHistory($remembered) }
    if ($pipes -and $OnWindows) { Move-ToLastRow }
    Start-Command $text "run=$number$(Format-Privacy $remembered)"
    $Running.Number = $number
    $Running.OldValues = [Collections.Generic.Dictionary[string, object]]::new()
    $CatchesExit[0] = -not $mayExit
    # The run goes ahead even if the daemon has been replaced since it made this pipe.
    try { Send-State $statePipe } catch { }
    try {
        $variables = Receive-Texts $envPipe $envSize
        Enter-RunOutput $pipes
        Enter-RunContext $cwd $pagers $variables
    } catch { return 'throw ' + (Format-Literal $_) }

    # Given half a statement the host would wait for the rest. Invoke-Expression reports it.
    $errors = $null
    $null = [Language.Parser]::ParseInput($text, [ref] $null, [ref] $errors)
    if ($errors -and $errors[0].IncompleteInput) { 'Invoke-Expression ' + (Format-Literal $text) }
    else { $text }
}
