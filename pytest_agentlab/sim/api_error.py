"""A stand-in for the errors of the vendors' SDKs."""


class APIError(Exception):
    """Has only the attributes that it is given: `APIError("Slow down", status_code=429)`.

    A `Fault` gives the answer away, through its class or `hopeless`. This error does not.
    """

    def __init__(self, *args: object, **attributes: object) -> None:
        super().__init__(*args)
        vars(self).update(attributes)
