"""Failures that a test schedules."""

from .limits import THROTTLES
from .messages import Response

GATEWAY = "<html><body><h1>Bad Gateway</h1></body></html>"


class Fault:
    """`answer(request, response)` gives what is sent. None closes the connection."""

    def __init__(self, answer, apply, *, when=None, write=None, times=1):
        self.answer, self.apply = answer, apply
        self.when, self.write, self.times = when, write, times
        self.seen = self.hits = 0

    def is_due(self, request):
        """Call it once for each request, because it counts the writes that match."""
        if self.hits == self.times or (self.when and not self.when(request)):
            return False
        if self.write is None:
            return True
        self.seen += request.is_write
        return request.is_write and self.seen >= self.write


class Faults:
    """The part of the hub that schedules faults. When two are due, the older one strikes."""

    def __init__(self):
        self.faults = []

    def fail(self, status=502, body=GATEWAY, headers=None, **trigger):
        return self.schedule(lambda *_: Response(status, body, headers or {}), False, trigger)

    def fail_after(self, status=502, body=GATEWAY, headers=None, **trigger):
        return self.schedule(lambda *_: Response(status, body, headers or {}), True, trigger)

    def drop(self, apply=True, **trigger):
        return self.schedule(lambda *_: None, apply, trigger)

    def intercept(self, callback, apply=True, **trigger):
        def answer(request, response):
            callback(request)
            return response

        return self.schedule(answer, apply, trigger)

    def throttle(self, kind, seconds=1, status=None, **trigger):
        """`seconds` is only what the answer announces: `times` decides when it ends."""
        refuse = THROTTLES[kind]
        if kind == "disguised":
            trigger.setdefault("write", 1)
        return self.schedule(lambda request, _: refuse(request, seconds, status), False, trigger)

    def clear_faults(self):
        self.faults.clear()

    def schedule(self, answer, apply, trigger):
        self.faults.append(Fault(answer, apply, **trigger))
        return self.faults[-1]

    def fault_for(self, request):
        due = [fault for fault in self.faults if fault.is_due(request)]
        if not due:
            return None
        due[0].hits += 1
        return due[0]
