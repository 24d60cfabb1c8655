"""The files of `itc compile --report`, and its page in Chromium."""

import json
from pathlib import Path

import numpy as np
import onnx
import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By

from driving import command, compile_model, write_data, write_model

HOSTILE = "</script><img src=x onerror=alert(1)>\x1b[31m&amp;"


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    for flag in "headless", "no-sandbox", "disable-dev-shm-usage", "window-size=1280,900":
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService("/usr/bin/chromedriver")) as driver:
        driver.set_network_conditions(offline=True, latency=0, throughput=0)
        yield driver


def write_chain(normal, depth, width):
    steps = " ".join(f"m{n} = MatMul(x{n}, W{n}) x{n + 1} = Add(m{n}, x{n})" for n in range(depth))
    text = f"(float[B,{width}] x0) => (float[B,{width}] x{depth}) {{ {steps} }}"
    weights = {f"W{n}": normal(width, width) / width / (1 + n % 7) for n in range(depth)}
    return write_model(text, **weights), write_data(x0=normal(64, width))


def open_report(browser, *arguments):
    compile_model(*arguments, "--report", "report")
    browser.get(Path("report/report.html").resolve().as_uri())
    assert browser.get_log("browser") == []
    return json.loads(Path("report/report.json").read_text())


def column(browser, number):
    script = "return [...document.querySelectorAll(arguments[0])].map(cell => cell.textContent)"
    return browser.execute_script(script, f"#layers td:nth-child({number})")


def test_the_files_agree_with_the_artifact(normal):
    model, data = write_chain(normal, 3, 160)
    flags = (model, "--calibration", data, "--ratio", 7)
    plain = compile_model(*flags, output="plain.itc")
    assert compile_model(*flags, "--report", "report") == plain
    assert Path("plain.itc").read_bytes() == Path("model.itc").read_bytes()
    assert json.loads(Path("report/quantization_info.json").read_text()) == {
        "original_model": model,
        "quantization_type": "adaptive",
        "original_size_mb": 3 * 160 * 160 * 4 / 1e6,
        "quantized_size_mb": plain["artifact_bytes"] / 1e6,
        "compression_ratio": pytest.approx(plain["original_bytes"] / plain["artifact_bytes"]),
    }
    report = json.loads(Path("report/report.json").read_text())
    times = [layer["ms"] for layer in report["layers"]]
    assert min(times) > 0
    others = report["time"]["other_kernels"].values()
    assert sum(times) + sum(others) == pytest.approx(report["time"]["ms"])

    other = compile_model(model, "--calibration", data, "--ratio", 6)
    sizes, errors = np.array([list(point.values()) for point in report["curve"]["points"]]).T
    predicted = np.interp(other["artifact_bytes"], sizes, errors)
    assert predicted == pytest.approx(other["error"]["value"], rel=0.2)


def test_the_page_shows_and_sorts_300_layers(browser, normal):
    model, data = write_chain(normal, 300, 16)
    report = open_report(browser, model, "--calibration", data, "--target", "host")
    assert "within the limit of 0.02" in browser.find_element(By.TAG_NAME, "h1").text
    assert len(browser.find_elements(By.CSS_SELECTOR, "#bits rect")) == 300
    assert len(browser.find_elements(By.CSS_SELECTOR, "#curve polyline")) == 1
    assert browser.execute_script("return document.documentElement.scrollWidth <= innerWidth")

    assert column(browser, 2) == [layer["name"] for layer in report["layers"]]
    heading = browser.find_element(By.XPATH, "//th/button[text()='IDM']")
    for sign in -1, 1:
        heading.click()
        ranked = sorted(report["layers"], key=lambda layer: sign * layer["idm"])
        assert column(browser, 2) == [layer["name"] for layer in ranked]


def test_names_stay_text(browser, normal):
    path, data = write_chain(normal, 2, 16)
    model = onnx.load(path)
    model.graph.node[0].name = "a<b>REPORT_JSON<!--"
    model.graph.node[-1].output[0] = model.graph.output[0].name = HOSTILE
    onnx.save(model, path)
    open_report(browser, path, "--calibration", data)
    assert column(browser, 2)[0] == "a<b>REPORT_JSON<!--"
    assert HOSTILE in browser.find_element(By.ID, "figures").get_attribute("textContent")
    assert browser.find_elements(By.TAG_NAME, "img") == []
    validate = ("validate", path, "model.itc", "--data", data, "--report", "report")
    for arguments in ("inspect", path), ("inspect", "model.itc"), validate:
        assert "\x1b" not in command("itc", *arguments).stdout


@pytest.mark.parametrize("body", ["y = MatMul(x, W)", "y = Relu(x)"])
def test_the_page_says_what_was_not_measured(browser, normal, body):
    model = write_model(f"(float[B,8] x) => (float[B,8] y) {{ {body} }}", W=normal(8, 8))
    open_report(browser, model, "--bits", 16, "--target", "arm64")
    assert "unverified" in browser.find_element(By.TAG_NAME, "h1").text
    assert "no prediction" in browser.find_element(By.ID, "curve-note").text
    assert browser.find_element(By.ID, "times").text == "Not measured."


def test_layers_that_share_a_kernel_share_its_time(normal):
    graph = """(float[B,48] x, float[B,16] z) => (float[B,8] y) {
        a = MatMul(x, A) b = MatMul(z, C) y = Mul(a, b)
    }"""
    model = write_model(graph, A=normal(48, 8), C=normal(16, 8))
    compile_model(model, "--bits", 16, "--report", "report")
    wide, narrow = json.loads(Path("report/report.json").read_text())["layers"]
    assert wide["ms"] == pytest.approx(3 * narrow["ms"])
    assert narrow["ms"] > 0
