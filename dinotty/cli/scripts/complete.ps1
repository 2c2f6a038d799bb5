# Completes dinotty in PowerShell.
# In $PROFILE: dinotty completions powershell | Out-String | Invoke-Expression

Register-ArgumentCompleter -Native -CommandName dinotty, dinotty.exe -ScriptBlock {
    param($word, $command, $cursor)
    # The command's text lacks the spaces between its last word and the cursor.
    $length = $cursor - $command.Extent.StartOffset
    $line = $command.Extent.Text.PadRight($length).Substring(0, $length)
    # Windows PowerShell mangles an argument's double quotes and its last backslash.
    $line = $line.Replace('"', "'").Replace('\', '/')
    foreach ($answer in & dinotty complete -- $line 2>$null) {
        # Given nothing, PowerShell completes paths.
        if ($answer.StartsWith(':')) { return }
        $candidate, $about = $answer -split "`t", 2
        # A comma ends a word here, and only what follows it is replaced.
        $candidate = $candidate.Split(',')[-1]
        if (-not $about) { $about = $candidate }
        [System.Management.Automation.CompletionResult]::new(
            $candidate, $candidate, 'ParameterValue', $about)
    }
}
