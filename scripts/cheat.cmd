@echo off
rem Sits a dishonest peer at a real table. Without arguments it lists the cheats.
"%~dp0tools\in_venv.cmd" scripts.tools.cheats %*
