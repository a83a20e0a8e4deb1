/** The description that marks a job as the one with which a project is published by hand. Stored jobs have it. */
export const manualPublishDescription = (project: string) =>
  `Publish now, in the editor of ${project}, rewrites and runs this job.`;
