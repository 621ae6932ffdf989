"use strict";
// The 3D views. Browsers allow few WebGL contexts, so all views draw in one, and copy the picture out of it.
const stage = document.createElement("canvas");
const gl = document.querySelector(".viewer") && stage.getContext("webgl2");

const VERTEX = `#version 300 es
  in vec3 share; uniform mat3 view; uniform vec3 fit; uniform float dotSize; out vec3 place;
  void main() {
    place = view * (share - 0.5);
    gl_Position = vec4((place + vec3(0, 0, dotSize > 0.0 ? 0.01 : 0.0)) * fit, 1);
    gl_PointSize = dotSize;
  }`;
const FRAGMENT = `#version 300 es
  precision highp float;
  in vec3 place; uniform vec3 colour; uniform float dotSize; out vec4 pixel;
  void main() {
    float fromCentre = length(gl_PointCoord - 0.5), light = fromCentre > 0.32 ? 0.2 : 1.0;
    vec3 normal = normalize(cross(dFdx(place), dFdy(place)));
    if (dotSize == 0.0) light = 0.6 + 0.48 * max(dot(normal, vec3(-0.35, 0.75, 0.56)), 0.0);
    else if (fromCentre > 0.5) discard;
    pixel = vec4(colour * light, 1);
  }`;

function compile() {
  const program = gl.createProgram();
  for (const [kind, source] of [[gl.VERTEX_SHADER, VERTEX], [gl.FRAGMENT_SHADER, FRAGMENT]]) {
    const shader = gl.createShader(kind);
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  gl.useProgram(program);
  gl.enableVertexAttribArray(0);
  gl.enable(gl.DEPTH_TEST);
  return (name) => gl.getUniformLocation(program, name);
}

function upload(target, base64) {
  const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0)), buffer = gl.createBuffer();
  gl.bindBuffer(target, buffer);
  gl.bufferData(target, bytes, gl.STATIC_DRAW);
  return { buffer, count: bytes.length / 2 };
}

function drawLayer(layer, uniform) {
  gl.uniform3fv(uniform("colour"), layer.colour);
  for (const [array, dotSize] of [[layer.vertices, 0], [layer.points, 9 * devicePixelRatio]]) {
    gl.uniform1f(uniform("dotSize"), dotSize);
    gl.bindBuffer(gl.ARRAY_BUFFER, array.buffer);
    gl.vertexAttribPointer(0, 3, gl.UNSIGNED_SHORT, true, 0, 0);
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, layer.triangles.buffer);
    if (dotSize) gl.drawArrays(gl.POINTS, 0, array.count / 3);
    else gl.drawElements(gl.TRIANGLES, layer.triangles.count, gl.UNSIGNED_SHORT, 0);
  }
}

// The bounds' edges and the compass points, behind the surfaces. `project` takes shares of the bounds to pixels.
function drawFrame(pen, project) {
  const corner = (bits) => project([bits & 1, (bits >> 1) & 1, bits >> 2]);
  for (let bits = 0; bits < 8; bits++) {
    for (const axis of [1, 2, 4].filter((axis) => !(bits & axis))) {
      pen.moveTo(...corner(bits));
      pen.lineTo(...corner(bits | axis));
    }
  }
  Object.assign(pen, { strokeStyle: "#b9bcc0", fillStyle: "#5f656b", textAlign: "center" });
  pen.font = `${14 * devicePixelRatio}px sans-serif`;
  pen.stroke();
  const compass = { N: [0.5, 1.1, 0], E: [1.1, 0.5, 0], S: [0.5, -0.1, 0], W: [-0.1, 0.5, 0] };
  for (const [letter, place] of Object.entries(compass)) pen.fillText(letter, ...project(place));
}

function show(viewer, uniform) {
  const scene = JSON.parse(viewer.querySelector("script").textContent);
  const canvas = viewer.querySelector("canvas"), slider = viewer.querySelector("[type=range]");
  const boxes = viewer.querySelectorAll("[type=checkbox]");
  const layers = scene.layers.map((layer) => ({
    colour: [1, 3, 5].map((at) => parseInt(layer.colour.slice(at, at + 2), 16) / 255),
    vertices: upload(gl.ARRAY_BUFFER, layer.vertices),
    points: upload(gl.ARRAY_BUFFER, layer.points),
    triangles: upload(gl.ELEMENT_ARRAY_BUFFER, layer.triangles),
  }));
  let azimuth = 2.6, elevation = 0.45, zoom = 1;

  function draw() {
    const width = (stage.width = canvas.width = canvas.clientWidth * devicePixelRatio);
    const height = (stage.height = canvas.height = canvas.clientHeight * devicePixelRatio);
    const exaggeration = scene.exaggeration * 10 ** slider.value;
    viewer.querySelector("output").value = `×${Number(exaggeration.toPrecision(2))}`;
    const size = scene.extent.map((side, axis) => (axis === 2 ? side * exaggeration : side));
    const [s, c, up, flat] = [Math.sin(azimuth), Math.cos(azimuth), Math.sin(elevation), Math.cos(elevation)];
    // Rows: rightwards, upwards and towards the eye, in diagonals of the bounds.
    const view = [[-c, s, 0], [-s * up, -c * up, flat], [s * flat, c * flat, up]].map((row) =>
      row.map((part, axis) => (part * size[axis]) / Math.hypot(...size)));
    const scale = 1.15 * zoom * Math.min(width, height);
    gl.viewport(0, 0, width, height);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    gl.uniformMatrix3fv(uniform("view"), true, view.flat());
    gl.uniform3f(uniform("fit"), (2 * scale) / width, (2 * scale) / height, -1);
    layers.forEach((layer, index) => boxes[index].checked && drawLayer(layer, uniform));
    const pen = canvas.getContext("2d");
    drawFrame(pen, (shares) => {
      const [x, y] = view.map((row) => row.reduce((sum, part, axis) => sum + part * (shares[axis] - 0.5), 0));
      return [width / 2 + scale * x, height / 2 - scale * y];
    });
    pen.drawImage(stage, 0, 0);
  }

  function turn(right, down) {
    azimuth += right / 150;
    elevation = Math.max(-Math.PI / 2, Math.min(Math.PI / 2, elevation + down / 150));
    draw();
  }

  canvas.onpointerdown = (event) => canvas.setPointerCapture(event.pointerId);
  canvas.onpointermove = (event) => event.buttons && turn(event.movementX, event.movementY);
  canvas.onkeydown = (event) => {
    const step = { ArrowLeft: [-20, 0], ArrowRight: [20, 0], ArrowUp: [0, -20], ArrowDown: [0, 20] }[event.key];
    if (!step) return;
    event.preventDefault();
    turn(...step);
  };
  canvas.onwheel = (event) => {
    if (document.activeElement !== canvas) return; // until the view is clicked, the wheel scrolls the page
    event.preventDefault();
    zoom *= Math.exp(-Math.sign(event.deltaY) / 10);
    draw();
  };
  viewer.querySelector("form").oninput = draw;
  new ResizeObserver(draw).observe(canvas);
}

const uniforms = gl && compile();
for (const viewer of document.querySelectorAll(".viewer")) {
  if (gl) show(viewer, uniforms);
  else viewer.textContent = "The 3D view needs WebGL 2, which this browser has turned off.";
}
