"""The pictures: functions from arrays to HoloViews elements, and `live`, which shows them."""
