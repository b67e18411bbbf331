/** The words with which messages speak of one of our component classes. */
export interface ComponentType {
  className: string;
  /** What is lost when its objects are deleted, such as `Knative`. */
  runs: string;
  /** The arg that sets how long a wait may take. */
  timeoutArg: string;
  /** The setting with which it takes over objects that exist, such as `adopt: true`. */
  takeOver: string;
}
