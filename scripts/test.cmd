@echo off
rem Runs the quick tests, or with --all every test. Arguments go to pytest.
"%~dp0tools\in_venv.cmd" pytest %*
