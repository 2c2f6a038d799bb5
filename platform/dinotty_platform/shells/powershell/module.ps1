# The head of Dinotty's PowerShell module: its settings, and how it writes marks to the terminal.
#
# __init__.py joins this file and the others into one module, which is made after the user's profile
# has run. Windows PowerShell 5.1 reads them too: keep to its syntax, and to ASCII.
using namespace System.Linq.Expressions
using namespace System.Management.Automation

param(
    [string] $Folder, [string] $RunKey, [string] $ResumeKey, [string] $PlainTrigger,
    # The state of the shell whose place this one takes, if there was one.
    [string] $InheritedPipe, [int] $InheritedSize
)

Set-StrictMode -Off
$ErrorActionPreference = 'Continue'
$PSDefaultParameterValues = @{}
$ConfirmPreference = 'None'
$WhatIfPreference = $false

$Esc = [char] 27
$OnWindows = [IO.Path]::DirectorySeparatorChar -eq '\'
# Encoded, this much of a typed command still fits in one escape sequence.
$MaxReportedCharacters = 6000
# Unlike the host's writer, this one reaches no transcript, which would then hold the secret.
$Terminal = [Console]::Out
$Secret = [IO.File]::ReadAllText([IO.Path]::Combine($Folder, 'secret'))

# The command between its C and D marks.
$Running = $null

# Add-Type would start a compiler, which adds a second to the start of each pane.
function New-ConsoleApi {
    $name = [Reflection.AssemblyName]::new('DinottyConsole')
    $assembly = [Reflection.Emit.AssemblyBuilder]::DefineDynamicAssembly($name, 'Run')
    $type = $assembly.DefineDynamicModule($name.Name).DefineType($name.Name, 'Public')
    $signatures = @{
        GetStdHandle   = [IntPtr], [int]
        GetConsoleMode = [bool], [IntPtr], [int].MakeByRefType()
        SetConsoleMode = [bool], [IntPtr], [int]
    }
    foreach ($each in $signatures.GetEnumerator()) {
        $result, $parameters = $each.Value
        $method = $type.DefinePInvokeMethod(
            $each.Key, 'kernel32.dll', 'Public, Static, PinvokeImpl', 'Standard',
            $result, [type[]] $parameters, 'Winapi', 'Auto')
        $method.SetImplementationFlags('PreserveSig')
    }
    $type.CreateType()
}
$ConsoleApi = if ($OnWindows) { New-ConsoleApi }

# A program can leave the Windows console's escape sequences turned off, and 5.1 does not turn them
# on again. The console would then draw a mark as text, with its secret.
function Write-Terminal([string] $Text) {
    if ($OnWindows) {
        $standardOutput, $processedOutput, $virtualTerminal, $mode = -11, 1, 4, 0
        $console = $ConsoleApi::GetStdHandle($standardOutput)
        if ($ConsoleApi::GetConsoleMode($console, [ref] $mode)) {
            $null = $ConsoleApi::SetConsoleMode($console, $mode -bor $processedOutput -bor $virtualTerminal)
        }
    }
    $Terminal.Write($Text)
}

function Format-Mark([string] $Body) {
    "$Esc]133;$Body;dinotty=$Secret$Esc\"
}

# Plain ASCII passes unharmed through whatever code page the console has.
function Format-Value([string] $Text) {
    if ($Text.Length -gt $MaxReportedCharacters) {
        $Text = $Text.Substring(0, $MaxReportedCharacters) -replace '[\ud800-\udbff]$'
    }
    [Uri]::EscapeDataString($Text)
}

# GetCommand would load PSReadLine again for a user who has removed it.
function Get-Function([string] $Name) {
    $ExecutionContext.InvokeCommand.GetCommands($Name, 'Function', $false)
}
