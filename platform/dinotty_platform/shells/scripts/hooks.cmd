@set "DINOTTY_RUN_LEVEL=%errorlevel%"
@echo off
rem Dinotty's hooks for cmd. The first argument names a label. cmd.py fills in the capitals that
rem stand in angle brackets. DINOTTY_RUN_STATUS is defined while a job runs, and DINOTTY_RUN_STEP
rem while cmd waits for one of its statements.
rem
rem The prompt has three forms. At rest it carries the marks. While cmd waits for a statement it is
rem a Q mark, on the alternate screen, which keeps the typing out of the job's output. While the
rem statement runs it holds no secret, so that the statement's programs inherit none.
if "%~1"=="start" goto start
if "%~1"=="begin" goto begin
if defined DINOTTY_RUN_STATUS goto %1
goto done

:start
set "DINOTTY_RUN_TAB=<TAB>"
set "DINOTTY_RUN_STEP="
call :unmark_prompt
goto rest

:begin
if not exist "%~dp0ticket-%2" goto done
set "DINOTTY_RUN_STATUS=0"
set "DINOTTY_RUN_ABC=%~3"
call :unmark_prompt
call "%~dp0job.cmd" show
<nul set /p "=<ESC>]133;C;job=%2;dinotty=<SECRET><ESC>\"
call "%~dp0job.cmd" enter
if errorlevel 1 goto failed
set "DINOTTY_RUN_STEP=0"
goto ask

:next
set "DINOTTY_RUN_STATUS=%DINOTTY_RUN_LEVEL%"
set "DINOTTY_RUN_STEP=%2"
call :unmark_prompt
:ask
set "DINOTTY_RUN_PROMPT=%PROMPT%"
set "PROMPT=$E]133;Q;step$Q%DINOTTY_RUN_STEP%;dinotty$Q<SECRET>$E\"
<nul set /p "=<ESC>[?1049h"
goto done

:open
call :stop_asking
rem This prompt shows only if cmd abandons the line, or echoes a command of a loop or batch file.
set "PROMPT=%PROMPT%$E]133;Q$E\"
rem Most built-in commands leave the errorlevel as it is, so a job must start from zero.
exit /b %DINOTTY_RUN_STATUS%

:erase
rem Takes that prompt, what was typed at it and the blank line above out of the job's output.
if not defined DINOTTY_RUN_STEP <nul set /p "=<ESC>[2A<ESC>[J"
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
call :stop_asking
call :unmark_prompt
call "%~dp0job.cmd" leave
<nul set /p "=<ESC>]9;9;%CD%<ESC>\"
<nul set /p "=<ESC>]133;D%DINOTTY_RUN_STATUS%;dinotty=<SECRET><ESC>\"
:rest
set "DINOTTY_RUN_STATUS="
set "PROMPT=<PROMPT_HEAD>%PROMPT%<PROMPT_TAIL>"
:done
exit /b %DINOTTY_RUN_LEVEL%

:stop_asking
if not defined DINOTTY_RUN_STEP exit /b
<nul set /p "=<ESC>[?1049l"
set "PROMPT=%DINOTTY_RUN_PROMPT%"
set "DINOTTY_RUN_STEP="
exit /b

rem The marks may be anywhere by now: activating an environment puts its name before the prompt.
:unmark_prompt
if not defined PROMPT set "PROMPT=$P$G"
set "PROMPT=%PROMPT:<PROMPT_HEAD>=%"
set "PROMPT=%PROMPT:<PROMPT_TAIL>=%"
set "PROMPT=%PROMPT:$E]133;Q$E\=%"
exit /b
