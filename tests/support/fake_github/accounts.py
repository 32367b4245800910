"""People and bots."""


class User:
    def __init__(self, hub, login):
        self.login = login
        self.id, self.node_id = hub.register(self, "U")
        self.token = f"fake-token-{self.id:x}"
        self.bot = False
        self.permission = "write"
        self.deleted = False

    def __repr__(self):
        return f"<User {self.rest_login}>"

    @property
    def rest_login(self):
        return f"{self.login}[bot]" if self.bot else self.login

    def delete(self):
        self.deleted = True
