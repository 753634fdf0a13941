// Marks responses as results/questions.py does. A number is a BigInt fraction, so limits are exact.
{
  const create = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const parseDecimal = (text, exponent = 0) => {
    const [whole, decimals = ""] = text.split("."), power = exponent - decimals.length;
    return [BigInt(whole + decimals) * 10n ** BigInt(Math.max(power, 0)), 10n ** BigInt(Math.max(-power, 0))];
  };

  // Returns each value that `text` may mean: "1,234" has two.
  const listReadings = (text, unit) => {
    text = text.trim().replace(/[−–—‐‑]/g, "-");
    const isPercentage = text.endsWith("%") && ["", "proportion"].includes(unit);
    const [numerator] = unit.split(" per "), shift = isPercentage ? -2 : 0;
    const suffix = [unit, numerator, isPercentage && "%"].find((name) => name && text.endsWith(name));
    if (suffix) text = text.slice(0, -suffix.length).trim();
    else if (/[$£€¥₹₩]$/.test(numerator)) text = text.replace(numerator, "");
    const match = text.match(/^([-+]?) ?([\d., ]*\d)\.?(?:e([-+]?\d{1,3})| ?\/ ?([1-9]\d*))?$/i);
    if (!match) return [];
    const [, sign, digits, exponent = 0, divisor = 1] = match, readings = [];
    if (/^(\d*|[1-9]\d{0,2}([, ]\d{3})+)(\.\d+)?$/.test(digits)) readings.push(digits.replace(/[, ]/g, ""));
    if (/^(\d*|[1-9]\d{0,2}([. ]\d{3})+),\d+$/.test(digits)) readings.push(digits.replace(/[. ]/g, "").replace(",", "."));
    return readings.map((reading) => parseDecimal(sign + reading, +exponent + shift)).map(([n, d]) => [n, d * BigInt(divisor)]);
  };

  const markNumber = (key, text) => {
    const [limit, scale] = parseDecimal(key.tolerance);
    const marks = listReadings(text, key.unit).map(([n, d]) => key.targets.find(([target]) => {
      const [m, e] = parseDecimal(target), difference = (n * e - m * d) * scale;
      return -limit * d * e <= difference && difference <= limit * d * e;
    })?.slice(1) ?? [0, ""]);
    if (!marks.length) return [null, "Type one number, such as −12.5."];
    return marks.every(([credit]) => credit === marks[0][0]) ? marks[0] : [null, "Use a decimal point, and no thousands separator."];
  };

  const markChoices = (key, indices) => {
    if (!indices.length) return [null, "Select an answer first."];
    const sum = indices.reduce((total, index) => total + key.weights[index], 0);
    return [Math.max(0, +sum.toFixed(12)), indices.map((index) => key.feedback[index]).filter(Boolean).join(" ")];
  };

  const SELECTOR = ":is(.lk-number-question, .lk-choice-question)[data-key]";
  document.querySelectorAll(SELECTOR).forEach((question, questionIndex) => {
    const key = JSON.parse(question.dataset.key), exercise = question.closest(".lk-exercise");
    const parts = [...exercise.querySelectorAll(SELECTOR)];
    const title = exercise.querySelector(".lk-title").textContent.match(/[^:(]*/)[0].trim();
    const name = title + (parts.length > 1 ? `, part ${parts.indexOf(question) + 1}` : "");
    const button = create("button", { type: "button", textContent: "Check", ariaLabel: `Check ${name}` });
    const status = create("span", { className: "lk-feedback", role: "status" });
    let computeMark;
    if (key.targets) {
      const input = create("input", { type: "text", size: 10, maxLength: 200, autocomplete: "off", spellcheck: false });
      question.querySelector(".lk-blank").replaceWith(input);
      input.ariaLabel = `Your answer to ${name} ${question.textContent.trim()}`;
      computeMark = () => markNumber(key, input.value);
    } else {
      const inputs = [...question.querySelectorAll(":scope > ol > li")].map((item, index) => {
        const input = create("input", { type: key.multiple ? "checkbox" : "radio", name: `lk-question-${questionIndex}` });
        const label = create("label");
        // A screen reader does not read the list's marker with the input.
        const letter = create("span", { className: "lk-letter", textContent: `(${(index + 10).toString(36)}) ` });
        label.append(input, letter, ...item.childNodes);
        item.append(label);
        return input;
      });
      Object.assign(question, { role: "group", ariaLabel: `${name}. ${question.firstElementChild.textContent}` });
      computeMark = () => markChoices(key, inputs.flatMap((input, index) => (input.checked ? [index] : [])));
    }
    question.append(" ", button, " ", status);
    button.onclick = () => {
      const [credit, feedback] = computeMark();
      const verdict = credit === null ? "" : credit === 1 ? "Correct." : credit ? `Partly right: ${Math.round(100 * credit)}% of the marks.` : "Not right.";
      status.dataset.credit = credit ?? "";
      status.textContent = `${verdict} ${feedback}`.trim();
    };
    question.oninput = () => status.replaceChildren();
    question.onkeydown = (event) => {
      if (event.key === "Enter" && event.target.matches("input")) button.click();
    };
  });
}
