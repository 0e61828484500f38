//! The viewer's window, under Xvfb.

use crate::support::{Run, art};
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

/// A process that does not outlive a failed test.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// An X server on a display that it finds free, and that display's name.
fn xvfb() -> (Running, String) {
    let mut command = Command::new("Xvfb");
    command.args(["-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "400x300x24"]);
    let mut server = Running(
        command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("`tests/run` installs Xvfb"),
    );
    let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    (server, format!(":{number}"))
}

/// Waits until what `read` returns has `expected` in it.
#[track_caller]
fn wait_for(expected: &str, mut read: impl FnMut() -> String) -> String {
    let deadline = Instant::now() + Duration::from_secs(120);
    loop {
        let text = read();
        if text.contains(expected) {
            return text;
        }
        assert!(Instant::now() < deadline, "no `{expected}` in:\n{text}");
        std::thread::sleep(Duration::from_millis(50));
    }
}

#[test]
fn the_window_obeys_its_keys_and_follows_each_bake() {
    let project = art::forest();
    project.bake("forest");
    let (_server, display) = xvfb();
    let log = File::create(project.path("log")).unwrap();
    let mut command = project.command(&["view", "forest", "--size", "320x200", "--look", "neutral"]);
    command
        .env("DISPLAY", &display)
        .env_remove("WAYLAND_DISPLAY")
        .stdout(log.try_clone().unwrap())
        .stderr(log);
    let mut viewer = Running(command.spawn().unwrap());
    let xdotool =
        |args: &str| Run::of(Command::new("xdotool").env("DISPLAY", &display).args(args.split(' '))).stdout;
    let (title, log) = (|| xdotool("search --name forest: getwindowname"), || project.read("log"));

    wait_for("forest: high, clear", || title() + &log());
    xdotool("search --name forest: windowfocus --sync key --window 0 space");
    wait_for("paused", title);
    xdotool("key t r b l");
    wait_for("forest: low, snow, paused, bounds, LOD colours", title);

    xdotool("key c mousemove 100 100 mousedown 1 mousemove 160 110 mouseup 1 key c v");
    wait_for("line-up", title);
    let cameras: Vec<Vec<_>> = log()
        .lines()
        .filter_map(|line| Some(line.strip_prefix("--camera ")?.split(',').map(String::from).collect()))
        .collect();
    assert!(
        cameras[0][..3] != cameras[1][..3] && cameras[0][3..] == cameras[1][3..],
        "no orbit: {cameras:?}"
    );

    // A damaged bundle is reported, and the next good one is shown even though the tier in view is gone.
    project.write(
        "out/forest/bundle.json",
        project.read("out/forest/bundle.json").replace("low.gltf", "gone.gltf"),
    );
    wait_for("gone.gltf: it cannot be read", log);
    project.edit("manifests/forest.toml", "{ high = 40, low = 10 }", "{ only = 3 }").bake("forest");
    wait_for("forest: only, snow", title);
    wait_for("Reloaded", log);

    xdotool("key Escape");
    wait_for("Some(0)", || format!("{:?}", viewer.0.try_wait().unwrap().and_then(|status| status.code())));
}

#[test]
fn a_click_names_the_plant_under_the_pointer() {
    let layer = "[layer.wood]\nvariants = ['p/*']\ncount = 1\nradius = 0.001";
    let project = art::pack(&art::tree("Oak", 10.0, "leaves.png"), layer);
    project.bake("p");
    let view = ["view", "p", "--size", "320x200", "--look", "neutral", "--camera", "0,1,3,0,1,0"];
    let expected = project.run(&[&view[..], &["--pick", "160,100"]].concat()).ok().stdout;
    assert!(expected.contains("`p/Oak` in [layer.wood]: remove = "), "{expected}");

    let (_server, display) = xvfb();
    let mut command = project.command(&view);
    command.env("DISPLAY", &display).env_remove("WAYLAND_DISPLAY");
    let _viewer = Running(command.stdout(File::create(project.path("log")).unwrap()).spawn().unwrap());
    let xdotool =
        |args: &str| Run::of(Command::new("xdotool").env("DISPLAY", &display).args(args.split(' '))).stdout;
    wait_for("p: default", || xdotool("search --name p: getwindowname"));
    xdotool("search --name p: mousemove --window %1 160 100 click --window 0 1");
    wait_for(expected.trim(), || project.read("log"));
}

#[test]
fn without_a_display_the_error_points_to_screenshots() {
    let project = art::forest();
    project.bake("forest");
    let mut command = project.command(&["view", "forest"]);
    command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
    Run::of(&mut command).fails(&["no window can be opened", "--screenshot"]);
}
