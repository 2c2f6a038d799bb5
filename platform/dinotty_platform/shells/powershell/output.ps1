# A run's output: objects are formatted without regard to the pane's width, and may go to pipes.

# PowerShell drops the columns of a table, and breaks the lines of a list, that are wider than this.
$FormatWidth = 32767
# A view may stretch a column to fill that width, as Format-Wide does, and 5.1 with every table.
$Stretch = '(?<! ) {2000,}'
$StretchAtEnd = "$Stretch(?=(\e\[[0-9;]*m)*$)"
# The formatter holds rows back while it measures them. This keeps the place of a string, a number
# or an error among those rows, without letting the formatter change it.
$Placeholder = [guid]::NewGuid().ToString()

$WriteToPipes = {
    process {
        if ($_ -is [ErrorRecord]) { $Running.Pipes.Error.Write(($_ | Microsoft.PowerShell.Utility\Out-String)) }
        else { $Running.Pipes.Out.WriteLine($_) }
    }
}

# Dot-source these two. A pipeline finds no commands once the scope in which it was made has ended.
function Start-Pipeline {
    $pipeline = $args[0].GetSteppablePipeline()
    $pipeline.Begin($true)
    $pipeline
}

function Start-Writer {
    if ($Running.Pipes) { . Start-Pipeline { & $WriteToPipes } }
    else { . Start-Pipeline { Microsoft.PowerShell.Core\Out-Default } }
}

# Gives the formatter an object, or ends it at $null, and writes the lines that are then ready.
function Write-Formatted($Output, $Item) {
    # Out-String takes the colours out, unless it is told that they are wanted everywhere.
    $keepsColours = -not $Running.Pipes -and $PSStyle.OutputRendering -eq 'Host'
    if ($keepsColours) { $PSStyle.OutputRendering = 'Ansi' }
    try { $lines = if ($null -eq $Item) { $Output.Formatter.End() } else { $Output.Formatter.Process($Item) } }
    finally { if ($keepsColours) { $PSStyle.OutputRendering = 'Host' } }
    foreach ($line in $lines) {
        if ($Placeholder.Equals($line)) { $Output.Writer.Process($Output.Waiting.Dequeue()) }
        else { $Output.Writer.Process(($line -replace $StretchAtEnd -replace $Stretch, '  ')) }
    }
}

function Close-Output([hashtable] $Output) {
    $null = $Running.Outputs.Remove($Output)
    if ($Output.Formatter) { Write-Formatted $Output $null }
    $Output.Writer.End()
}

# The host ends each pipeline with Out-Default. Before a command of that name a program writes
# straight to the standard streams, and before any other its bytes would be decoded into lines.
# Its first and last steps run around the run's text, so they put a false $? back with Write-Error.
$RunOutDefault = {
    param($InputObject)
    begin {
        $succeeded = $?
        $output = @{ Writer = . Start-Writer; Waiting = [Collections.Generic.Queue[psobject]]::new() }
        $Running.Outputs.Add($output)
        if (-not $succeeded) { Microsoft.PowerShell.Utility\Write-Error '' -ErrorAction Ignore }
    }
    process {
        $item = $_
        if (-not $MyInvocation.ExpectingInput) { $item = $InputObject }
        if ($null -eq $item) { return }
        if ($item -is [string] -or $item -is [int] -or $item -is [ErrorRecord]) {
            if (-not $output.Formatter) { return $output.Writer.Process($item) }
            $output.Waiting.Enqueue($item)
            $item = $Placeholder
        } elseif (-not $output.Formatter) {
            $output.Formatter = . Start-Pipeline { Microsoft.PowerShell.Utility\Out-String -Stream -Width $FormatWidth }
        }
        Write-Formatted $output $item
    }
    end {
        $succeeded = $?
        Close-Output $output
        if (-not $succeeded) { Microsoft.PowerShell.Utility\Write-Error '' -ErrorAction Ignore }
    }
}

# The host would add colours to the text or, on Windows, write it to the console all the same.
$PipedWriteHost = {
    [CmdletBinding()]
    param(
        [Parameter(Position = 0, ValueFromPipeline, ValueFromRemainingArguments)] [Alias('Msg', 'Message')] $Object,
        [switch] $NoNewline, $Separator = ' ', $ForegroundColor, $BackgroundColor
    )
    process {
        $text = @($Object | & { process { $_ } }) -join $Separator
        if ($NoNewline) { $Running.Pipes.Out.Write($text) } else { $Running.Pipes.Out.WriteLine($text) }
    }
}

function Open-Pipes([string[]] $Paths) {
    if (-not ('DinottyPipes' -as [type])) {
        Microsoft.PowerShell.Utility\Add-Type ([IO.File]::ReadAllText([IO.Path]::Combine($Folder, 'pipes.cs')))
    }
    $EndColumn[0] = -1
    $Running.Pipes = ('DinottyPipes' -as [type])::new($Host, $Host.Runspace, $Paths)
}

function Enter-RunOutput([string] $PipePaths) {
    $Running.Outputs = [Collections.Generic.List[hashtable]]::new()
    $Running.Replaced = @{}
    $functions = @{ 'Out-Default' = $RunOutDefault; 'Out-Host' = $RunOutDefault }
    if ($PipePaths) {
        Open-Pipes $PipePaths.Split("`n")
        $functions['Write-Host'] = $PipedWriteHost
    }
    foreach ($name in $functions.Keys) {
        $Running.Replaced[$name] = (Get-Function $name).ScriptBlock
        Microsoft.PowerShell.Management\Set-Item "function:global:$name" $functions[$name]
    }
}

function Exit-RunOutput {
    # `exit` and a terminating error end a pipeline before the last rows of its table are written.
    while ($Running.Outputs.Count) {
        $Running.Outputs[-1].Writer = . Start-Writer
        Close-Output $Running.Outputs[-1]
    }
    if ($Running.Pipes) { $Running.Pipes.Dispose() }
    foreach ($each in $Running.Replaced.GetEnumerator()) {
        if ($each.Value) { Microsoft.PowerShell.Management\Set-Item "function:global:$($each.Key)" $each.Value }
        else { Microsoft.PowerShell.Management\Remove-Item "function:$($each.Key)" -ErrorAction Ignore }
    }
}
