// The button that fills in the chosen task's official seeds.

const { task, seeds, official } = document.querySelector("#launch").elements;
const officialSeeds = () => task.selectedOptions[0].dataset.seeds;
const offer = () => (official.disabled = !officialSeeds());

offer();
task.addEventListener("change", offer);
official.addEventListener("click", () => (seeds.value = officialSeeds()));
