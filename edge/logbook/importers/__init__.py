"""Turn the link's messages, results folders and other logbooks into the logbook's facts."""
