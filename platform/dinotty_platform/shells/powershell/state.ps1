# Carries the shell's state over to a new shell, if a run ends this one's process.
#
# Variables must never be on disk, so they pass through the daemon's one-message pipes. A message is
# a list of texts with NUL between them. The state has three for each item: kind, name and value.

# Milliseconds to wait on a pipe, whose daemon may have ended.
$PipeTimeout = 10000
# The state is sent before every run, so a longer string is left out of it.
$MaxKeptCharacters = 100000

function Open-Handover([string] $Path) {
    # Opening a FIFO for reading and writing never waits.
    if (-not $OnWindows) { return [IO.FileStream]::new($Path, 'Open', 'ReadWrite', 'ReadWrite', 1) }
    $pipe = [IO.Pipes.NamedPipeClientStream]::new('.', $Path.Split('\')[-1], 'InOut', 'Asynchronous')
    $pipe.Connect($PipeTimeout)
    $pipe
}

function Receive-Texts([string] $Path, [int] $Size) {
    if (-not $Path) { return }
    $bytes, $count = [byte[]]::new($Size), 0
    $pipe = Open-Handover $Path
    try {
        while ($count -lt $Size) {
            $read = $pipe.ReadAsync($bytes, $count, $Size - $count)
            if (-not $read.Wait($PipeTimeout) -or -not $read.Result) { throw 'The variables did not arrive.' }
            $count += $read.Result
        }
    } finally { $pipe.Dispose() }
    [Text.Encoding]::UTF8.GetString($bytes).Split([char] 0)
}

# Objects other than strings, numbers and booleans cannot be made again from text.
function Get-State {
    foreach ($each in [Environment]::GetEnvironmentVariables().GetEnumerator()) { 'env', $each.Key, $each.Value }
    foreach ($each in $ExecutionContext.InvokeCommand.GetCommands('*', 'Function, Alias', $true)) {
        if (-not $each.Module -and $each.Options -eq 'None') { "$($each.CommandType)", $each.Name, $each.Definition }
    }
    foreach ($each in Microsoft.PowerShell.Utility\Get-Variable -Scope Global -Exclude PROFILE, '[?^$]') {
        $value = $each.Value
        if ($null -eq $value -or $each.Options -ne 'None') { continue }
        $isText = $value -is [string] -and $value.Length -le $MaxKeptCharacters -and $value.IndexOf([char] 0) -lt 0
        if ($isText -or $value -is [int] -or $value -is [long] -or $value -is [double] -or $value -is [bool]) {
            $value.GetType().Name, $each.Name, "$value"
        }
    }
}

# The secret ends the message.
function Send-State([string] $Path) {
    $bytes = [Text.Encoding]::UTF8.GetBytes((@(Get-State) + $Secret) -join [char] 0)
    $pipe = Open-Handover $Path
    try { $null = $pipe.WriteAsync($bytes, 0, $bytes.Length).Wait($PipeTimeout) } finally { $pipe.Dispose() }
}

function Restore-State([string[]] $State) {
    if (-not $State) { return }
    foreach ($name in [Environment]::GetEnvironmentVariables().Keys) {
        [Environment]::SetEnvironmentVariable($name, [NullString]::Value)
    }
    for ($i = 0; $i -lt $State.Count; $i += 3) {
        $kind, $name, $value = $State[$i..($i + 2)]
        switch ($kind) {
            env { [Environment]::SetEnvironmentVariable($name, $value) }
            Function { Microsoft.PowerShell.Management\Set-Item -LiteralPath "function:global:$name" $value -ErrorAction Ignore }
            Alias { Microsoft.PowerShell.Utility\Set-Alias $name $value -Scope Global -ErrorAction Ignore }
            default {
                $typed = [Convert]::ChangeType($value, [type] "System.$kind", [cultureinfo]::InvariantCulture)
                Microsoft.PowerShell.Utility\Set-Variable $name $typed -Scope Global -ErrorAction Ignore
            }
        }
    }
}
