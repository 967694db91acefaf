// The demo's cookie banner. It tells the widget what any site must tell it during a holdout.
{
  const tell = (event) => (window.shopclerkEvents ??= []).push(event);
  const box = document.querySelector("#analytics");
  const { order, email } = document.currentScript.dataset;

  box.checked = localStorage.getItem("demo-analytics") === "true";
  box.addEventListener("change", () => {
    localStorage.setItem("demo-analytics", box.checked);
    tell({ consent: box.checked });
  });
  tell({ consent: box.checked });
  if (order) tell({ order, email });
}
