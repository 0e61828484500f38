//! A team's cache, in a folder and in an S3 server that the test starts on loopback.

use crate::support::{Project, Run, art};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

const SECRET: &str = "secret-that-must-not-be-printed";
const KEY_ID: &str = "KEYTHATMUSTNOTBEPRINTED";

/// Bakes a fresh clone. Returns how many textures it encoded, and its messages.
fn fresh_bake(prepare: impl Fn(&mut Command) -> &mut Command) -> (u64, String) {
    let project = art::forest();
    let run = Run::of(prepare(&mut project.command(&["forest", "--json"]))).ok();
    project.run(&["check", "--rebuild"]).ok();
    assert!(
        ![SECRET, KEY_ID].iter().any(|secret| run.stderr.contains(secret) || run.stdout.contains(secret))
    );
    (run.json()["bundles"][0]["stages"]["texture"]["done"].as_u64().unwrap(), run.stderr)
}

fn with_bucket<'a>(command: &'a mut Command, port: u16, secret: &str) -> &'a mut Command {
    command.env("BAKE_CACHE", "s3://art/cache").env("AWS_ENDPOINT", format!("http://127.0.0.1:{port}"));
    command.env("AWS_ACCESS_KEY_ID", KEY_ID).env("AWS_SECRET_ACCESS_KEY", secret).env("NO_PROXY", "127.0.0.1")
}

fn listen() -> (TcpListener, u16) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    (listener, port)
}

#[test]
fn a_shared_folder_holds_only_dear_steps_and_is_verified() {
    let team = Project::new();
    let cache = team.path("manifests");
    assert_eq!(fresh_bake(|bake| bake.arg("--cache-read-only").arg("--cache").arg(&cache)).0, 2);
    assert!(team.hashes("manifests").is_empty());
    for encoded in [2, 0] {
        assert_eq!(fresh_bake(|bake| bake.arg("--cache").arg(&cache)).0, encoded);
    }
    let entries: Vec<_> = team.hashes("manifests").into_keys().collect();
    assert_eq!(entries.len(), 2, "plain meshes and layers are quicker to make than to fetch");
    std::fs::copy(cache.join(&entries[0]), cache.join(&entries[1])).unwrap();
    for encoded in [1, 0] {
        assert_eq!(fresh_bake(|bake| bake.env("BAKE_CACHE", &cache)).0, encoded);
    }
}

#[test]
fn a_store_that_is_down_or_silent_costs_one_warning() {
    let ((_silent, silent), (_, closed)) = (listen(), listen());
    for port in [closed, silent] {
        let (encoded, messages) = fresh_bake(|bake| with_bucket(bake, port, SECRET));
        assert_eq!((encoded, messages.matches("warning:").count()), (2, 1), "{messages}");
    }
}

#[test]
fn the_metadata_service_is_asked_only_when_told() {
    for told in [false, true] {
        let ((metadata, port), (_, closed)) = (listen(), listen());
        fresh_bake(|bake| {
            with_bucket(bake, closed, "").env_remove("AWS_ACCESS_KEY_ID").env_remove("AWS_SECRET_ACCESS_KEY");
            bake.env("AWS_METADATA_ENDPOINT", format!("http://127.0.0.1:{port}"))
                .args(told.then_some("--cache-metadata"))
        });
        metadata.set_nonblocking(true).unwrap();
        assert_eq!(metadata.accept().is_ok(), told);
    }
}

#[test]
fn an_address_with_a_password_is_refused_and_not_repeated() {
    let run =
        art::forest().run(&["forest", "--cache", &format!("s3://me:{SECRET}@art")]).fails(&["credentials"]);
    assert!(!run.stderr.contains(SECRET));
}

struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
fn a_fresh_clone_with_a_warm_bucket_encodes_nothing() {
    let data = Project::new();
    let identity = serde_json::json!({ "name": "ci", "credentials": [{ "accessKey": KEY_ID, "secretKey": SECRET }], "actions": ["Admin"] });
    data.write("s3.json", serde_json::json!({ "identities": [identity] }).to_string());
    let services = [
        "s3.port",
        "s3.port.grpc",
        "master.port",
        "master.port.grpc",
        "volume.port",
        "volume.port.grpc",
        "filer.port",
        "filer.port.grpc",
    ];
    let ports = services.map(|_| listen()).map(|(_, port)| port);
    let mut weed = Command::new("weed");
    weed.args([
        "server",
        "-s3",
        "-s3.config=s3.json",
        "-ip=127.0.0.1",
        "-ip.bind=127.0.0.1",
        "-dir=.",
        "-master.volumeSizeLimitMB=16",
        "-master.telemetry=false",
        "-s3.port.iceberg=0",
    ]);
    weed.args(services.iter().zip(ports).map(|(service, port)| format!("-{service}={port}")));
    weed.current_dir(data.path("")).stdout(Stdio::null()).stderr(Stdio::null());
    let _server = Server(weed.spawn().expect("`tests/run` installs SeaweedFS"));
    let (port, start) = (ports[0], Instant::now());
    let mut create = Command::new("curl");
    create.args([
        "-sSf",
        "--noproxy",
        "*",
        "-X",
        "PUT",
        "--aws-sigv4",
        "aws:amz:us-east-1:s3",
        "--user",
        &format!("{KEY_ID}:{SECRET}"),
    ]);
    create.arg(format!("http://127.0.0.1:{port}/art"));
    while TcpStream::connect(("127.0.0.1", port)).is_err() || Run::of(&mut create).status != Some(0) {
        assert!(start.elapsed() < Duration::from_secs(90), "the server did not start");
        std::thread::sleep(Duration::from_millis(200));
    }

    let (encoded, messages) = fresh_bake(|bake| with_bucket(bake, port, &format!("wrong-{SECRET}")));
    assert!(encoded == 2 && messages.contains("refused the credentials"), "{messages}");
    for (read_only, expected) in [("1", 2), ("0", 2), ("1", 0)] {
        let (encoded, messages) =
            fresh_bake(|bake| with_bucket(bake, port, SECRET).env("BAKE_CACHE_READ_ONLY", read_only));
        assert!(encoded == expected && !messages.contains("warning"), "{encoded} encoded; {messages}");
    }
}
