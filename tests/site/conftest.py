import os

import pytest
from playwright.sync_api import Error, sync_playwright

from tests.site.toy_course import copy_project
from tools.browser import launch, serve
from tools.pages import ROOT


@pytest.fixture(scope="session")
def address(site):
    """The site under a sub-path, as on GitHub Pages."""
    server = serve(ROOT)
    yield f"http://127.0.0.1:{server.server_port}/{site.name}/"
    server.shutdown()


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        try:
            browser = launch(playwright, bare=True)
        except Error:
            if os.environ.get("CI"):
                raise
            pytest.skip("no browser: install Chromium, or set CHROMIUM to its path")
        yield browser
        browser.close()


@pytest.fixture
def course(tmp_path):
    return copy_project(tmp_path / "my course")


@pytest.fixture
def tab(browser):
    context = browser.new_context(viewport={"width": 1280, "height": 900}, has_touch=True)
    yield context.new_page()
    context.close()
