# Does one run in a PowerShell that has no injector. It is typed without comments and indents, and
# dot-sourced with the run as JSON. Keep to the syntax of Windows PowerShell 5.1, and to ASCII.
param([string] $__dy_json)
$__dy = ConvertFrom-Json $__dy_json
$__dy_json = $__dy_n = $null
$__dy_end = ";run=$($__dy.number);dinotty=$($__dy.secret)$([char] 27)\"
# Get-Variable gives no error in strict mode.
$__dy_exitCode = Get-Variable LASTEXITCODE -Scope Global -ValueOnly -ErrorAction Ignore
$__dy_back, $__dy_error = $PWD.Path, ($Error | Select-Object -First 1)
$__dy_old = @{}
# Ctrl+C skips all but the `finally`.
$__dy_status = 130
try { [Microsoft.PowerShell.PSConsoleReadLine]::AddToHistory($__dy.history) } catch { $null = $_ }
[Console]::Write("$([char] 27)]133;C$__dy_end")
try {
    foreach ($__dy_each in $__dy.env) {
        $__dy_old[$__dy_each[0]] = [Environment]::GetEnvironmentVariable($__dy_each[0])
        [Environment]::SetEnvironmentVariable($__dy_each[0], $__dy_each[1])
    }
    if ($__dy.cwd) { Set-Location -LiteralPath $__dy.cwd -ErrorAction Stop }
    $__dy_last = [scriptblock]::Create($__dy.text).Ast.EndBlock.Statements | Select-Object -Last 1
    # A program, or `exit`, replaces this wrapped value with a bare one.
    $global:LASTEXITCODE = [psobject] [int] $__dy_exitCode
    $global:__dy_succeeded = $null
    if ($__dy.leaves) { $__dy_status = $null; Invoke-Expression $__dy.text }
    # In a nested pipeline `exit` ends only that, and sets $LASTEXITCODE.
    $__dy_pipeline = [powershell]::Create('CurrentRunspace').AddScript("$($__dy.text)`n`n`$global:__dy_succeeded = `$?")
    $__dy_pipeline.Commands.Commands[0].MergeMyResults('Error', 'Output')
    $null = $__dy_pipeline.AddCommand('Out-Default').Invoke()
    $__dy_exitCode = if ($global:LASTEXITCODE -is [psobject]) { 0 } else { [int] $global:LASTEXITCODE }
    # When both a cmdlet and a program have failed, the last statement says whose failure counts.
    $__dy_name = try { @($__dy_last.PipelineElements)[-1].GetCommandName() } catch { $null }
    $__dy_byProgram = [object]::ReferenceEquals($__dy_error, ($Error | Select-Object -First 1)) -or
        ($__dy_name -and $ExecutionContext.InvokeCommand.GetCommand($__dy_name, 'All').CommandType -eq 'Application')
    $__dy_status = if ($__dy_pipeline.InvocationStateInfo.State -eq 'Stopped') { $__dy_status }
    elseif ($null -eq $global:__dy_succeeded) { $__dy_exitCode }
    elseif ($global:__dy_succeeded) { 0 }
    elseif ($__dy_exitCode -and $__dy_byProgram) { $__dy_exitCode }
    else { 1 }
} catch {
    $__dy_status = 1
    $Host.UI.WriteErrorLine($_.Exception.GetBaseException().Message)
} finally {
    foreach ($__dy_each in $__dy_old.GetEnumerator()) {
        $__dy_value = if ($null -eq $__dy_each.Value) { [NullString]::Value } else { $__dy_each.Value }
        [Environment]::SetEnvironmentVariable($__dy_each.Key, $__dy_value)
    }
    if ($__dy.cwd) { $null = $ExecutionContext.SessionState.Path.SetLocation([WildcardPattern]::Escape($__dy_back)) }
    $__dy = $__dy_each = $null
    $__dy_cwd = [Uri]::EscapeDataString($ExecutionContext.SessionState.Path.CurrentFileSystemLocation.ProviderPath)
    if ($null -ne $__dy_status) { [Console]::Write("$([char] 27)]133;D;$__dy_status;cwd=$__dy_cwd$__dy_end") }
}
