"""Each forge behind one face, so that one suite can run against all of them.

A server holds `repo`'s branches, and `repo` has it as `origin`. Its methods do what a person does
on the forge's own pages. `server.wire` logs the product's requests, and schedules faults as the
fake GitHub does.
"""
