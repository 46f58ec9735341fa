"""`edge report`: flights or `edge segment` results, turbine by turbine."""
