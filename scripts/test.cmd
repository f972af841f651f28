@echo off
rem Runs the tests, first making the virtual environment if need be. Arguments go to pytest.
"%~dp0in_venv.cmd" pytest %*
