"""Headless Chromium, for the page's tests and its picture."""
import os
import shutil
import sys

from selenium import webdriver
from selenium.webdriver.chrome.service import Service


def find(*names: str) -> str:
    for name in names:
        if path := shutil.which(name):
            return path
    sys.exit(f"{names[0]} is not on PATH; `make setup-dev` installs it")


def start() -> webdriver.Chrome:
    options = webdriver.ChromeOptions()
    options.binary_location = find("chromium", "chromium-browser", "google-chrome")
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    options.arguments.extend([
        "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
        "--disable-background-networking", "--disable-component-update", "--disable-smooth-scrolling",
        "--disable-dev-shm-usage", "--hide-scrollbars", *["--no-sandbox"] * (os.geteuid() == 0)])
    return webdriver.Chrome(service=Service(find("chromedriver")), options=options)


def emulate(driver: webdriver.Chrome, width: int, height: int, theme: str = "light") -> None:
    """A narrow screen is a phone's, and takes touch."""
    phone = width < 500
    driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                           {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": phone})
    driver.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": phone})
    driver.execute_cdp_cmd("Emulation.setEmulatedMedia",
                           {"features": [{"name": "prefers-color-scheme", "value": theme}]})


def settle(driver: webdriver.Chrome) -> None:
    """Toggles are handled, and charts drawn, by the second frame."""
    driver.execute_async_script(
        "requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(arguments[0])))")
