"""The code behind the scripts, which the tests share. None of it is in the wheel."""
