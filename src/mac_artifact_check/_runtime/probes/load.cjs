// `node load.cjs JOURNAL require|dlopen TARGET`, from the folder that holds node_modules.
"use strict";
const fs = require("fs");
const path = require("path");
const [journal, action, target] = process.argv.splice(2);
const note = (event, text = "") =>
  fs.appendFileSync(journal, `${event}\t${String(text).replace(/\n/g, "\f")}\n`);
const images = () => process.report.getReport().sharedObjects;

const refusals = [];
const dlopen = process.dlopen;
process.dlopen = (module, file, ...flags) => {
  note("enter", file);
  try {
    return dlopen(module, file, ...flags);
  } catch (error) {
    refusals.push({ file, error });
    throw error;
  } finally {
    note("leave", file);
  }
};

async function load() {
  if (action === "dlopen") return process.dlopen({ exports: {} }, target);
  const local = require("module").createRequire(path.resolve("probe.cjs"));
  try {
    return void local(target);
  } catch (error) {
    if (!/^ERR_(REQUIRE_(ESM|ASYNC_MODULE)|PACKAGE_PATH_NOT_EXPORTED)$/.test(error.code)) throw error;
  }
  fs.writeFileSync("probe.mjs", `import ${JSON.stringify(target)};`);
  await import(require("url").pathToFileURL("probe.mjs"));
}

note("machine", process.arch);
note("program", `Node ${process.versions.node}`);
images().forEach((image) => note("own", image));
load()
  .catch((error) => {
    // A loader may try several addons and then blame something else, so keep dyld's own words.
    const errors = new Set([...refusals.map((refusal) => refusal.error), error]);
    note("error", [...errors].map((each) => String(each).slice(0, 4000)).join("\n"));
    refusals.forEach(({ file }) => note("culprit", file));
  })
  .then(() => {
    images().forEach((image) => note("image", image));
    note("done");
    process.exit(0);
  });
