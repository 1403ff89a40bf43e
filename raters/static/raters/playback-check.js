// Before the work starts: does a video encoded like the study's seek and play here?

const PATIENCE_MS = 15000;
const form = document.getElementById("playback-check");
const video = form.querySelector("video");

function once(event) {
  return new Promise((resolve, reject) => {
    video.addEventListener(event, resolve, { once: true });
    video.addEventListener("error", reject, { once: true });
    setTimeout(reject, PATIENCE_MS);
  });
}

async function plays() {
  video.load();
  await Promise.all([once("playing"), video.play()]);
  video.currentTime = 1;
  await once("seeked");
  while (video.currentTime < 1.2) await once("timeupdate");
  video.pause();
  return video.videoWidth > 0;
}

async function check() {
  const works = await plays().catch(() => false);
  form.querySelector("[role=status]").textContent = works
    ? "Video plays in this browser."
    : "The test video did not play. Try again, or use an up-to-date Chrome, Firefox, Edge or Safari.";
  form.querySelector("[value=works]").disabled = !works;
  for (const button of form.querySelectorAll("[name=again], [value=fails]")) button.hidden = works;
}

form.elements.again.addEventListener("click", check);
check();
