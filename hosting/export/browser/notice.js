// The card that says what is loading, how far it is, and what went wrong.
const notice = document.getElementById("notice");
const part = (selector) => notice.querySelector(selector);
let hasFailed = false;

/** A failure that has been put into words for the student. */
class Failure extends Error {
  constructor(heading, advice, canRetry = true) {
    super(advice);
    Object.assign(this, { heading, canRetry });
  }
}

function say(heading, detail = part("p").textContent) {
  if (hasFailed) return;
  part("strong").textContent = heading;
  part("p").textContent = detail;
}

function showProgress(bytes, total) {
  const megabytes = (count) => (count / 1e6).toFixed(1);
  part("progress").value = bytes / total;
  part(".amount").textContent = `${megabytes(bytes)} of ${megabytes(total)} MB`;
}

function showFailure(error) {
  if (hasFailed) return;
  console.error(error);
  const lastLine = String(error.message ?? error).trim().split("\n").pop();
  const failure = error instanceof Failure ? error : new Failure(
    "Python could not start in this browser",
    `Close other tabs and try again, or use another browser. The error was: ${lastLine}`,
  );
  part("div").role = "alert";
  say(failure.heading, failure.message);
  hasFailed = true;
  part("progress").hidden = part(".amount").hidden = true;
  part("button").hidden = !failure.canRetry;
  part("button").onclick = () => location.reload();
  notice.hidden = false;
}
