// Runs Khronos's validator on every file in a folder: node validate_glb.js FOLDER
// It needs the npm package gltf-validator.
const fs = require("fs");
const path = require("path");
const validator = require("gltf-validator");

async function main(folder) {
  const names = fs.readdirSync(folder);
  let failures = 0;
  for (const name of names) {
    const bytes = new Uint8Array(fs.readFileSync(path.join(folder, name)));
    const { issues } = await validator.validateBytes(bytes, { maxIssues: 0 });
    for (const error of issues.messages.filter((issue) => issue.severity === 0).slice(0, 3)) {
      console.log(`${name}: ${error.code} at ${error.pointer}: ${error.message}`);
    }
    failures += issues.numErrors > 0;
  }
  console.log(`${names.length - failures} of ${names.length} GLB files are valid`);
  process.exitCode = failures > 0 || names.length === 0 ? 1 : 0;
}

main(process.argv[2]);
