<#
.SYNOPSIS
Registers Signaldesk with Task Scheduler for the current user: `serve`, kept alive, or a daily run and publish.

.PARAMETER Venv
The virtual environment that Signaldesk is installed in.

.PARAMETER Daily
A time, such as 07:30. Without it, the task is the one that keeps `serve` alive.
#>
param(
    [Parameter(Mandatory = $true)] [string] $Venv,
    [datetime] $Daily
)
$ErrorActionPreference = 'Stop'

$scripts = Join-Path (Resolve-Path -LiteralPath $Venv).ProviderPath 'Scripts'
if (-not (Test-Path -LiteralPath (Join-Path $scripts 'signaldesk.exe'))) {
    throw "There is no signaldesk.exe in $scripts. Give -Venv the environment that Signaldesk is installed in."
}

# By default a task neither starts nor goes on under battery power, skips a missed start, and has a low priority.
$settings = @{
    AllowStartIfOnBatteries    = $true
    DontStopIfGoingOnBatteries = $true
    StartWhenAvailable         = $true
    MultipleInstances          = 'IgnoreNew'
    Priority                   = 5
}

if ($PSBoundParameters.ContainsKey('Daily')) {
    $name = 'Signaldesk daily'
    # No path stands in the command, so none needs quoting. A partial run is published too, and still shows as one.
    $command = '.\signaldesk run --mark-read; $run = $LASTEXITCODE; .\signaldesk digest publish; ' +
        'if ($LASTEXITCODE) { exit $LASTEXITCODE }; exit $run'
    $program, $arguments = 'powershell.exe', "-NoProfile -WindowStyle Hidden -Command `"$command`""
    $trigger = New-ScheduledTaskTrigger -Daily -At $Daily
    $settings += @{ ExecutionTimeLimit = New-TimeSpan -Hours 6; RunOnlyIfNetworkAvailable = $true }
} else {
    $name = 'Signaldesk serve'
    $program, $arguments = "`"$(Join-Path $scripts 'pythonw.exe')`"", '-m signaldesk serve'
    # "Restart on failure" covers a task that cannot be launched, not a program that ends. So it is started every
    # minute, which does nothing while it runs.
    $trigger = New-ScheduledTaskTrigger -Once -At (Get-Date) -RepetitionInterval (New-TimeSpan -Minutes 1)
    # Zero is no limit. The default would end it after 72 hours.
    $settings += @{ ExecutionTimeLimit = [TimeSpan]::Zero }
}

$action = New-ScheduledTaskAction -Execute $program -Argument $arguments -WorkingDirectory $scripts
Register-ScheduledTask -Force -TaskName $name -Action $action -Trigger $trigger `
    -Settings (New-ScheduledTaskSettingsSet @settings)
