"""Stops an operation between two of its requests, as a kill of its process would."""


def killed_after(requests, client, op, *args, **kwargs):
    """Runs a store operation for that many requests, and says whether it had more to make.

    The last request is carried out, but its reply is lost, and nothing cleans up.
    """

    def cut_short():
        running, reply = op(client._subject, *args, **kwargs), None
        for _ in range(requests):
            try:
                request = running.send(reply)
            except StopIteration:
                return False
            reply = yield request
        return True

    return client._driver.run(cut_short())
