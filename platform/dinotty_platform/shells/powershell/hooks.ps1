# The hooks: what runs at each prompt, and the keys that start a run.
#
# The host calls `prompt`, then `PSConsoleHostReadLine`, and runs whatever text that returns. A run's
# text is returned there, so it has the scope, history and $? of a typed line.

$PlainFlag = [IO.Path]::Combine($Folder, 'plain')
$AsideFile = [IO.Path]::Combine($Folder, 'aside')
# What the run key found in the line editor, from then until the next prompt puts it back.
$Aside = $null
$RunKeyColumn = $null
# Lines are read without PSReadLine.
$IsPlain = $false

$OnRunKey = {
    $line = $cursor = $null
    [Microsoft.PowerShell.PSConsoleReadLine]::GetBufferState([ref] $line, [ref] $cursor)
    if ($line) {
        $script:Aside = @{ Line = $line; Cursor = $cursor }
        [Microsoft.PowerShell.PSConsoleReadLine]::Delete(0, $line.Length)
    }
    $script:RunKeyColumn = [Console]::CursorLeft
    [Microsoft.PowerShell.PSConsoleReadLine]::AcceptLine()
}

$OnResumeKey = {
    if (-not $Aside) { return }
    [Microsoft.PowerShell.PSConsoleReadLine]::Replace(0, 0, $Aside.Line)
    [Microsoft.PowerShell.PSConsoleReadLine]::SetCursorPosition($Aside.Cursor)
    $script:Aside = $null
}

# Setting an edit mode discards every binding, so this is done at each prompt.
function Register-Key([string] $Key, [scriptblock] $Handler) {
    $name = 'Dinotty'
    [Microsoft.PowerShell.PSConsoleReadLine]::SetKeyHandler($Key, $Handler, $name, $name)
    if ([Microsoft.PowerShell.PSConsoleReadLine]::GetOptions().EditMode -eq 'Vi') {
        Set-PSReadLineKeyHandler $Key $Handler -BriefDescription $name -ViMode Command
    }
}

function Read-PlainLine {
    $column = [Console]::CursorLeft
    $line = $Host.UI.ReadLine()
    if (-not "$line".Contains($PlainTrigger)) { return $line }
    $script:RunKeyColumn = $column
    $halfTyped = $line.Replace($PlainTrigger, '')
    if ($halfTyped) { [IO.File]::WriteAllText($AsideFile, $halfTyped) }
}

# The host asks for `PSConsoleHostReadLine` only while there is a function of that name.
function Select-Editor {
    if (-not (Get-Function PSConsoleHostReadLine)) {
        function global:PSConsoleHostReadLine { Read-PlainLine }
    }
    $plain = (Get-Function PSConsoleHostReadLine).ModuleName -eq 'Dinotty'
    if ($plain -ne $IsPlain) {
        if ($plain) { [IO.File]::WriteAllText($PlainFlag, '') } else { [IO.File]::Delete($PlainFlag) }
        $script:IsPlain = $plain
    }
    if (-not $plain) {
        Register-Key $RunKey $OnRunKey
        Register-Key $ResumeKey $OnResumeKey
    }
}

# A field for a line that PSReadLine keeps out of its history file, such as one that names a password.
function Format-Privacy([string] $Line) {
    $handler = if (-not $IsPlain) { [Microsoft.PowerShell.PSConsoleReadLine]::GetOptions().AddToHistoryHandler }
    $verdict = try { if ($handler) { $handler.Invoke($Line) } } catch { $null }
    if ("$verdict" -in 'False', 'SkipAdding', 'MemoryOnly') { ';private=1' }
}

# Calls one of the user's functions, which finds $? as their last command left it.
function Invoke-UserFunction([string] $Name, [bool] $Succeeded) {
    $function = Get-Function $Name
    if (-not $function) { return }
    if (-not $Succeeded) { Microsoft.PowerShell.Utility\Write-Error '' -ErrorAction Ignore }
    & $function
}

function global:__DinottyPrompt {
    $succeeded = $?
    $column = $EndColumn[0]
    $EndColumn[0] = -1
    $ending = if ($Running) { Format-Ending $succeeded }
    if ($Running.Number) {
        try { Exit-RunOutput } catch { $Host.UI.WriteErrorLine("$_") }
        Exit-RunContext
    }
    $script:Running = $null
    $cwd = $ExecutionContext.SessionState.Path.CurrentFileSystemLocation.ProviderPath
    $end = Format-Mark "D$ending;cwd=$(Format-Value $cwd)"
    if ($column -gt 0) { $end = "$Esc[A$Esc[$($column + 1)G$end`r`n" }
    Write-Terminal ($end + (Format-Mark A))
    Select-Editor
    Invoke-UserFunction prompt $succeeded
}

function global:__DinottyReadLine {
    $succeeded = $?
    # A line is read with no prompt of ours in a remote session, and to finish a statement.
    if ($Running) { return Invoke-UserFunction PSConsoleHostReadLine $succeeded }
    $script:RunKeyColumn = $null
    Write-Terminal (Format-Mark B)
    [string] $line = Invoke-UserFunction PSConsoleHostReadLine $succeeded
    if ($null -ne $RunKeyColumn) { return Start-StagedRun $RunKeyColumn }
    if ($line.Trim()) { Start-Command $line "cmd=$(Format-Value $line)$(Format-Privacy $line)" }
    $line
}

Restore-State (Receive-Texts $InheritedPipe $InheritedSize)

# An alias outranks a function, so these outlast any redefinition of the two. Being private, they
# are hidden from scripts, modules and nested prompts, and from PSReadLine when it redraws.
Set-Alias prompt __DinottyPrompt -Scope Global -Option Private
Set-Alias PSConsoleHostReadLine __DinottyReadLine -Scope Global -Option Private
Register-PipelineEnd

if ($env:DINOTTY_NO_HISTORY -and (Microsoft.PowerShell.Core\Get-Module PSReadLine)) {
    Set-PSReadLineOption -HistorySaveStyle SaveNothing
}

# The profile may have replaced PATH.
if ($env:DINOTTY_BIN -and $env:DINOTTY_BIN -notin "$env:PATH".Split([IO.Path]::PathSeparator)) {
    $env:PATH += [IO.Path]::PathSeparator + $env:DINOTTY_BIN
}

Export-ModuleMember
