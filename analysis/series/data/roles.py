"""The columns that the study reads, and their usual names."""

ID_NAMES = ["crimeID", "CMPLNT_NUM", "incident_id", "event_id", "case_id", "id", "case number"]
# New York's and Chicago's exports give state-plane coordinates, which are in feet.
X_IN_FEET, Y_IN_FEET = ["X_COORD_CD", "X Coordinate"], ["Y_COORD_CD", "Y Coordinate"]

ROLES = {
    "id": ID_NAMES,
    "latitude": ["latitude", "lat"],
    "longitude": ["longitude", "lon", "long", "lng"],
    "x": ["x", "easting", *X_IN_FEET],
    "y": ["y", "northing", *Y_IN_FEET],
    "date_from": ["date_from", "CMPLNT_FR_DT", "from_date", "start_date", "from", "start", "date"],
    "time_from": ["time_from", "CMPLNT_FR_TM", "from_time", "start_time", "time"],
    "date_to": ["date_to", "CMPLNT_TO_DT", "to_date", "end_date", "to", "end"],
    "time_to": ["time_to", "CMPLNT_TO_TM", "to_time", "end_time"],
    "narrative": ["narrative", "narratives", "comments"],
    "offender": ["offenderID", "offender", "person_id", "person", "suspect_id"],
    "offender_crime": [*ID_NAMES[:-2], "crime", *ID_NAMES[-1:]],
}
