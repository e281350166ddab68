// The end of a dynamic registration. The platform waits for this message to close the page.
document.querySelector("button").addEventListener("click", () => {
  (window.opener ?? window.parent).postMessage({ subject: "org.imsglobal.lti.close" }, "*");
});
