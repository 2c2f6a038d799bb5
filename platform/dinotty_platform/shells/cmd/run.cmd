rem One run's text and settings, for hooks.cmd to call with a label. run_script.py fills it in.
goto %1

:show
<SHOW>
exit /b 0

:enter
<ENTER>
exit /b 0

:lost
for /f "delims==" %%v in ('set DINOTTY_RUN_PIECE_ 2^>nul') do set "%%v="
echo The variables of the run did not arrive.
exit /b 1

rem `set /p` decodes a pipe in the console's code page. chcp prints that after a colon.
:use_utf8
for /f "tokens=2 delims=:." %%p in ('%SystemRoot%\System32\chcp.com') do set "DINOTTY_RUN_PAGE=%%p"
%SystemRoot%\System32\chcp.com 65001 >nul
exit /b 0

:restore_code_page
%SystemRoot%\System32\chcp.com %DINOTTY_RUN_PAGE% >nul
set "DINOTTY_RUN_PAGE="
exit /b 0

rem The number is set here, since a nested cmd may have begun the run that the outer one ends.
:leave
set "DINOTTY_RUN_NUMBER=<NUMBER>"
<LEAVE>
exit /b 0

:restore
call :copy %1 %2
set "%1="
exit /b 0

rem Copies the variable named first to the one named second. `call` does nothing if quotes in the
rem value expose an operator. Delayed expansion then passes it, and a loop carries it past endlocal.
:copy
set "%2="
call set "%2=%%%1%%"
if defined %2 exit /b 0
setlocal EnableDelayedExpansion
for /f "delims=" %%v in ("=!%1!") do (endlocal & set "%2%%v")
exit /b 0
