@set "DINOTTY_RUN_LEVEL=%errorlevel%"
@echo off
rem Dinotty's hooks for cmd. The first argument names a label. __init__.py fills in the capitals that
rem stand in angle brackets. DINOTTY_RUN_STATUS is defined during a run, and DINOTTY_RUN_ASKS
rem while cmd waits for one of its statements.
rem
rem The user's prompt gets one of three sets of marks. At rest they are D, A and B. While cmd waits
rem for a statement it is a Q, on the alternate screen, which keeps the typing out of the output.
rem While the statement runs it is a Q without the secret, so that its programs inherit none.
if "%~1"=="start" goto start
if "%~1"=="begin" goto begin
if defined DINOTTY_RUN_STATUS goto %1
goto done

:start
set "DINOTTY_RUN_TAB=<TAB>"
set "DINOTTY_RUN_ASKS="
call :unmark_prompt
goto rest

:begin
if not exist "%~dp0ticket-%2" goto done
set "DINOTTY_RUN_STATUS=0"
set "DINOTTY_RUN_ABC=%~3"
call :unmark_prompt
call "%~dp0run.cmd" show
<nul set /p "=<ESC>]133;C;run=%2;dinotty=<SECRET><ESC>\"
call "%~dp0run.cmd" enter
if errorlevel 1 goto failed
goto ask

:next
set "DINOTTY_RUN_STATUS=%DINOTTY_RUN_LEVEL%"
call :unmark_prompt
:ask
set "DINOTTY_RUN_ASKS=1"
set "PROMPT=%PROMPT%<PROMPT_ASKING>"
<nul set /p "=<ESC>[?1049h"
goto done

:open
if defined DINOTTY_RUN_ASKS echo <ESC>]133;Q;step=opened;dinotty=<SECRET><ESC>\
call :stop_asking
call :unmark_prompt
rem This prompt shows only if cmd abandons the line, or echoes a command of a loop or batch file.
set "PROMPT=%PROMPT%<PROMPT_RUNNING>"
rem Most built-in commands leave the errorlevel as it is, so a run must start from zero.
exit /b %DINOTTY_RUN_STATUS%

:erase
rem Takes that prompt, what was typed at it and the blank line above out of the run's output.
if not defined DINOTTY_RUN_ASKS <nul set /p "=<ESC>[2A<ESC>[J"
goto done

:fail
call :stop_asking
echo Syntax error: %~2.
:failed
set "DINOTTY_RUN_LEVEL=1"
:end
set "DINOTTY_RUN_STATUS=;%DINOTTY_RUN_LEVEL%"
goto report

:interrupted
rem A built-in command that Ctrl+C has ended sets no errorlevel, and zero would claim success.
if not "%DINOTTY_RUN_LEVEL%"=="0" goto end
set "DINOTTY_RUN_STATUS=;"
:report
set "DINOTTY_RUN_TEXT="
call :stop_asking
call :unmark_prompt
call "%~dp0run.cmd" leave
<nul set /p "=<ESC>]9;9;%CD%<ESC>\"
<nul set /p "=<ESC>]133;D%DINOTTY_RUN_STATUS%;run=%DINOTTY_RUN_NUMBER%;dinotty=<SECRET><ESC>\"
rem The daemon has shown piped output on its own screen, of which ConPTY knows nothing. The last row
rem is one on which both agree.
if defined DINOTTY_RUN_PIPED <nul set /p "=<ESC>[999B"
set "DINOTTY_RUN_PIPED="
:rest
set "DINOTTY_RUN_STATUS="
set "PROMPT=<PROMPT_HEAD>%PROMPT%<PROMPT_TAIL>"
:done
exit /b %DINOTTY_RUN_LEVEL%

:stop_asking
if not defined DINOTTY_RUN_ASKS exit /b
<nul set /p "=<ESC>[?1049l"
set "DINOTTY_RUN_ASKS="
exit /b

rem The marks may be anywhere by now: activating an environment puts its name before the prompt.
:unmark_prompt
if not defined PROMPT set "PROMPT=$P$G"
set "PROMPT=%PROMPT:<PROMPT_HEAD>=%"
set "PROMPT=%PROMPT:<PROMPT_TAIL>=%"
set "PROMPT=%PROMPT:<PROMPT_ASKING>=%"
set "PROMPT=%PROMPT:<PROMPT_RUNNING>=%"
exit /b
