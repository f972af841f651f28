@echo off
rem Finds a Python that is new enough, and hands over to in_venv.py.
setlocal
for %%P in ("py -3" "python" "python3") do (
    %%~P -I -S -c "import sys; sys.exit(sys.version_info < (3, 11))" <nul >nul 2>nul && (
        set "found=%%~P"
        goto run
    )
)
echo p2pgolf needs Python 3.11 or later, and none was found. 1>&2
echo Install one from python.org, and try again. 1>&2
exit /b 2

:run
%found% -I -S "%~dp0in_venv.py" %*
exit /b %errorlevel%
