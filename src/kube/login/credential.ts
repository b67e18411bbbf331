export interface ClientCertificate {
  cert?: string | Buffer;
  key?: string | Buffer;
}

/** What one way of logging in gives. */
export interface Credential {
  /** The value of the header `Authorization`. */
  authorization?: string;
  certificate?: ClientCertificate;
  /** In milliseconds since 1970. Without it, the credential is used until the server rejects it. */
  expiresAt?: number;
}
