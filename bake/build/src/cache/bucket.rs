//! Cache entries in an S3 bucket.

use bake_bundle::Hash;
use bytes::Bytes;
use object_store::aws::{AmazonS3, AmazonS3Builder, AmazonS3ConfigKey as Key, AwsCredential};
use object_store::path::Path;
use object_store::{ClientConfigKey, ObjectStoreExt, RetryConfig, StaticCredentialProvider};
use std::collections::VecDeque;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;
use tokio::runtime::Runtime;
use tokio::task::JoinHandle;
use url::Url;

/// Uploads run beside the bake. More than this many would only hold memory.
const MAX_UPLOADS: usize = 8;
/// The longest wait for a store to begin answering a read.
const PATIENCE: Duration = Duration::from_secs(3);

/// A cause that is safe to print.
type Outcome<T> = Result<T, String>;

pub struct Bucket {
    url: Url,
    ask_metadata_service: bool,
    /// Made at first use: loading certificates would slow a bake that needs nothing.
    client: OnceLock<Outcome<(Runtime, AmazonS3)>>,
    uploads: Mutex<VecDeque<JoinHandle<Outcome<()>>>>,
}

impl Bucket {
    pub fn new(url: Url, ask_metadata_service: bool) -> Self {
        Self { url, ask_metadata_service, client: OnceLock::new(), uploads: Mutex::default() }
    }

    pub fn get(&self, key: Hash) -> Outcome<Option<Bytes>> {
        let (runtime, store) = self.client()?;
        runtime.block_on(async {
            match tokio::time::timeout(PATIENCE, store.get(&self.path(key))).await {
                Err(_) => Err("it did not answer".into()),
                Ok(Err(object_store::Error::NotFound { .. })) => Ok(None),
                Ok(entry) => entry.map_err(describe)?.bytes().await.map(Some).map_err(describe),
            }
        })
    }

    pub fn start_put(&self, key: Hash, entry: Bytes) -> Outcome<()> {
        let (runtime, store) = self.client()?;
        let (store, path) = (store.clone(), self.path(key));
        let upload =
            runtime.spawn(async move { store.put(&path, entry.into()).await.map(drop).map_err(describe) });
        self.uploads.lock().unwrap().push_back(upload);
        self.wait_for_puts(MAX_UPLOADS)
    }

    /// Waits until at most `left` uploads are under way.
    pub fn wait_for_puts(&self, left: usize) -> Outcome<()> {
        let mut uploads = self.uploads.lock().unwrap();
        let excess = uploads.len().saturating_sub(left);
        uploads
            .drain(..excess)
            .try_for_each(|upload| self.client()?.0.block_on(upload).map_err(|e| e.to_string())?)
    }

    fn path(&self, key: Hash) -> Path {
        Path::from(format!(
            "{}/{key}",
            percent_encoding::percent_decode_str(self.url.path()).decode_utf8_lossy()
        ))
    }

    fn client(&self) -> Outcome<&(Runtime, AmazonS3)> {
        self.client.get_or_init(|| self.connect()).as_ref().map_err(Clone::clone)
    }

    fn connect(&self) -> Outcome<(Runtime, AmazonS3)> {
        let mut builder = AmazonS3Builder::from_env()
            .with_bucket_name(self.url.host_str().unwrap_or_default())
            // Plain HTTP is used only when the endpoint's own URL says so.
            .with_allow_http(true)
            .with_config(Key::Client(ClientConfigKey::ConnectTimeout), "2s")
            .with_retry(RetryConfig { max_retries: 1, retry_timeout: PATIENCE, ..Default::default() });
        let has = |key| builder.get_config_value(&key).is_some();
        let has_credentials = has(Key::AccessKeyId) || has(Key::WebIdentityTokenFile) && has(Key::RoleArn);
        if !has_credentials && !self.ask_metadata_service {
            // With no provider of its own, the client would ask the metadata service.
            let nobody = AwsCredential { key_id: String::new(), secret_key: String::new(), token: None };
            builder = builder
                .with_credentials(Arc::new(StaticCredentialProvider::new(nobody)))
                .with_skip_signature(true);
        }
        let store = builder.build().map_err(|_| "the AWS_ variables are incomplete or malformed")?;
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build();
        Ok((runtime.map_err(|cause| cause.to_string())?, store))
    }
}

/// A store's own error text may quote the request, with its key and session token, so it is never shown.
fn describe(error: object_store::Error) -> String {
    use object_store::Error::{NotFound, PermissionDenied, Unauthenticated};
    match error {
        PermissionDenied { .. } | Unauthenticated { .. } => "it refused the credentials",
        NotFound { .. } => "the bucket does not exist",
        _ => "it cannot be reached",
    }
    .into()
}
