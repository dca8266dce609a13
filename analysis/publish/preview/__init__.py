"""`casebrief preview`: a draft of the HTML page that follows each save."""
