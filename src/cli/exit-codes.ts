// The command's exit codes, which users' scripts rely on.
export const EXIT_CODES = {
  healthy: { code: 0, meaning: "Done. For `status`, healthy. `summary` gives it for a refused preview too" },
  mistake: {
    code: 1,
    meaning: "Bad input or usage, a cluster that `import` cannot read, or a `rollback` or `resume` that was refused",
  },
  destructive: { code: 2, meaning: "`summary --fail-on-destructive`: the preview is destructive" },
  unhealthy: {
    code: 3,
    meaning:
      "`status`: the install or an application is not ready, an object that an application uses is gone, a Job has failed, or a newest revision has failed its release. `rollback` and `resume`: the traffic is written, and is not served. `send`: a hop is not ready, or the event was refused or got no answer",
  },
  "not-installed": {
    code: 4,
    meaning:
      "`status`: neither Serving nor Eventing is installed, or the namespace has no application, or none of that name. `send`: nothing of that name takes events",
  },
  unreachable: {
    code: 5,
    meaning:
      "`status` and `send`: the cluster cannot be read. `send`: the role, TLS, authentication or the network stands in the way",
  },
  unrouted: { code: 6, meaning: "`send`: no subscriber gets the event, as when no Trigger matches" },
};
