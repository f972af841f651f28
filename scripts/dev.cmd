@echo off
rem Runs one of the tools for working on p2pgolf. Without arguments it lists them.
"%~dp0tools\in_venv.cmd" scripts.tools %*
