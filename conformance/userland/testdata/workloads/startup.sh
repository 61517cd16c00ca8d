# Nothing but start-up.
:
