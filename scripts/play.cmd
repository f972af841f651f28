@echo off
rem Runs p2pgolf from this checkout, first making its virtual environment if need be.
"%~dp0tools\in_venv.cmd" p2pgolf %*
