# How a command has ended: its status, the code of its last program, and where it left the cursor.

# What shells report for a command that Ctrl+C has ended.
$InterruptedStatus = 130
# Errors that only restate what a program did: its exit code is the status.
$ProgramErrors = 'NativeCommandError', 'NativeCommandErrorMessage', 'ProgramExitedWithNonZeroCode'
$LastHistoryId = 0

# Is told of each assignment to a variable, and notes which error was then the newest.
class AssignmentWatch : ValidateArgumentsAttribute {
    [bool] $Assigned
    [object] $NewestError

    [void] Validate([object] $value, [EngineIntrinsics] $engine) {
        $this.Assigned = $true
        $this.NewestError = $null
        if ($global:Error.Count) { $this.NewestError = $global:Error[0] }
    }
}

function Start-Watch([AssignmentWatch] $Watch, [string] $Name) {
    $variables = $ExecutionContext.SessionState.PSVariable
    if (-not $variables.Get("global:$Name")) { $variables.Set("global:$Name", $null) }
    $attributes = $variables.Get("global:$Name").Attributes
    if (-not $attributes.Contains($Watch)) { $attributes.Add($Watch) }
    $Watch.Validate($null, $null)
    $Watch.Assigned = $false
}

# $LASTEXITCODE outlives its command and may repeat, so its value cannot show that a program has run.
$ExitCodeWatch = [AssignmentWatch]::new()

# The host ends an unfinished line before it calls `prompt`, and that newline is no part of the
# output. While this is not negative, the end of each pipeline stores the cursor's column here.
$EndColumn = [int[]] @(-1)
# While the first of these is true, `exit` ends only the pipeline, and its code is stored in the second.
$CatchesExit = [bool[]] @($false)
$CaughtExitCode = [object[]] @($null)

function Get-Cell([array] $Array) {
    [Expression]::ArrayAccess([Expression]::Constant($Array), [Expression]::Constant(0))
}

# `exit` makes the console host set three fields, which it reads after the pipeline has ended
# (SetShouldExit in ConsoleHost.cs). Script cannot catch it, and no public call takes it back.
# If a release renames them, `exit` ends the shell, and the daemon starts a new one.
function Get-ExitCatcher {
    $hidden = [Reflection.BindingFlags] 'Instance, NonPublic'
    $property = $Host.GetType().GetProperty('ExternalHost', $hidden)
    if (-not $property) { return [Expression]::Empty() }
    $console = $property.GetValue($Host)
    $wasCalled, $endsSession, $code = foreach ($name in 'setShouldExitCalled', 'shouldEndSession', 'exitCodeFromRunspace') {
        foreach ($field in $console.GetType().GetFields($hidden)) {
            if ($field.Name.TrimStart('_') -eq $name) { [Expression]::Field([Expression]::Constant($console), $field) }
        }
    }
    if (-not $code) { return [Expression]::Empty() }
    [Expression]::IfThen(
        [Expression]::AndAlso((Get-Cell $CatchesExit), $wasCalled),
        [Expression]::Block(
            [Expression]::Assign((Get-Cell $CaughtExitCode), [Expression]::Convert($code, [object])),
            [Expression]::Assign($wasCalled, [Expression]::Constant($false)),
            [Expression]::Assign($endsSession, [Expression]::Constant($false))))
}

# The event comes on threads that cannot run script, hence a compiled expression.
function Register-PipelineEnd {
    $source = [Expression]::Parameter([object])
    $change = [Expression]::Parameter([Runspaces.RunspaceAvailabilityEventArgs])
    $hasEnded = [Expression]::Equal(
        [Expression]::Property($change, 'RunspaceAvailability'),
        [Expression]::Constant([Runspaces.RunspaceAvailability]::Available))
    $column = Get-Cell $EndColumn
    $storeColumn = [Expression]::IfThen(
        [Expression]::GreaterThanOrEqual($column, [Expression]::Constant(0)),
        [Expression]::Assign($column, [Expression]::Property($null, [Console], 'CursorLeft')))
    $body = [Expression]::IfThen($hasEnded, [Expression]::Block((Get-ExitCatcher), $storeColumn))
    $handler = [EventHandler[Runspaces.RunspaceAvailabilityEventArgs]]
    $lambda = [Expression]::Lambda($handler, $body, [ParameterExpression[]] ($source, $change))
    $Host.Runspace.add_AvailabilityChanged($lambda.Compile())
}

function Start-Command([string] $Text, [string] $Fields) {
    Start-Watch $ExitCodeWatch LASTEXITCODE
    $script:Running = @{ Text = $Text }
    $EndColumn[0] = 0
    Write-Terminal (Format-Mark "C;$Fields")
}

# PowerShell's verdict on the command, as an exit code.
function Get-Status([bool] $Succeeded) {
    $entry = Microsoft.PowerShell.Core\Get-History -Count 1
    $ending = if ($entry.Id -ne $LastHistoryId) { $entry.ExecutionStatus }
    $script:LastHistoryId = $entry.Id
    if ($null -ne $CaughtExitCode[0]) { return $CaughtExitCode[0] }
    if ($ending -eq 'Stopped') { return $InterruptedStatus }
    # Text that cannot be parsed fails without touching $?.
    if ($Succeeded -and $ending -ne 'Failed') { return 0 }

    $newest = if ($global:Error.Count) { $global:Error[0] }
    $isNew = $null -ne $newest -and -not [object]::ReferenceEquals($newest, $ExitCodeWatch.NewestError)
    $record = if ($newest -is [IContainsErrorRecord]) { $newest.ErrorRecord } else { $newest }
    $byProgram = $record.FullyQualifiedErrorId -in $ProgramErrors
    if ($isNew -and -not $byProgram) { return 1 }
    $exitCode = $global:LASTEXITCODE
    if ($ExitCodeWatch.Assigned -and $exitCode -is [int] -and ($exitCode -or $byProgram)) { return $exitCode }

    # A definition, a comment or a branch not taken leaves $? as an earlier command set it.
    $tree = [Language.Parser]::ParseInput($Running.Text, [ref] $null, [ref] $null)
    $last = @($tree.EndBlock.Statements)[-1]
    if ($isNew -or $ending -eq 'Failed' -or $last -is [Language.PipelineBaseAst]) { 1 } else { 0 }
}

# The part of the D mark that says how the command has ended.
function Format-Ending([bool] $Succeeded) {
    $status = Get-Status $Succeeded
    $fields = ";$status"
    $program = $global:LASTEXITCODE
    if ($ExitCodeWatch.Assigned -and $program -is [int] -and $program -notin 0, $status) {
        $fields += ";program=$program"
    }
    if ($Running.Number) { $fields += ";run=$($Running.Number)" }
    # As after a script file that has called `exit`.
    if ($null -ne $CaughtExitCode[0]) { $global:LASTEXITCODE = $status }
    $CatchesExit[0], $CaughtExitCode[0] = $false, $null
    $fields
}
