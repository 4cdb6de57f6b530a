from tests.dashboard.pages import MARKUP, fits_a_phone, look_up, shows
from tests.lobbies.builders import gather


def test_a_lobby_is_listed_found_by_its_code_or_a_member_and_closed(client, visit, redis_url):
    gather(client, "cy", public=True, attributes={"name": MARKUP})
    lobby = gather(client, "ann", MARKUP)
    page = visit(redis_url)
    shows(page, "#lobbies", "cy", "1 of 16", f"name = {MARKUP}")
    look_up(page, "ann")
    shows(page, "#details", f"In lobby {lobby.id}")
    look_up(page, lobby.code.lower())
    shows(page, "#details", lobby.code, "private", MARKUP)
    assert fits_a_phone(page)

    page.get_by_role("button", name="Close lobby").click()
    page.get_by_label("Your name").fill("olga")
    page.get_by_label("Reason").fill("spam")
    page.locator("#proceed").click()
    shows(page, "#details", "it has closed")
    assert client.audit_trail()[-1].subject == lobby.id
