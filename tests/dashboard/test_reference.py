"""The API's reference at /docs, in a real browser."""

from playwright.sync_api import expect

from matchmaker.http.keys import Role
from tests.builders import solo
from tests.dashboard.pages import shows


def test_a_route_shows_its_roles_and_can_be_tried_with_a_pasted_key_and_any_id(visit, client, redis_url):
    client.submit(solo("eu/ann 1"))
    page = visit(redis_url, {Role.READ_ONLY: "reader"})
    page.get_by_role("link", name="API").click()
    page.get_by_role("button", name="Authorize").first.click()
    expect(page.locator(".modal-ux input")).to_be_focused()
    page.keyboard.type("reader")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Close", exact=True).click()
    route = page.locator(".opblock[id$='-get_ticket']")
    route.locator(".opblock-summary-control").click()
    expect(route).to_contain_text(
        "Roles: admin, platform, moderator, read_only. A player's token opens it too."
    )
    assert "Percent-encoded" not in route.inner_text()
    route.get_by_placeholder("ticket_id").fill("eu/ann 1")
    route.get_by_role("button", name="Execute").click()
    shows(page, ".live-responses-table", '"id": "eu/ann 1"')
