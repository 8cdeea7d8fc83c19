"""Knows neither the newer signals of a spent quota nor the asctime form of a date."""

REPLACE = {
    " or _is_newer_quota_error(error)": "",
    "_moment(value) -": "parsedate_to_datetime(value).timestamp() -",
}
