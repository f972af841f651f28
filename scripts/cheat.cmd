@echo off
rem Sits a dishonest peer at a real table. Without arguments it lists the cheats.
"%~dp0in_venv.cmd" scripts.cheats %*
