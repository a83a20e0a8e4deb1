CREATE TABLE `audit_outbox` (
	`position` integer PRIMARY KEY NOT NULL,
	`entry` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `credentials` (
	`id` text PRIMARY KEY NOT NULL,
	`kind` text NOT NULL,
	`holder` text NOT NULL,
	`record` text NOT NULL
);
--> statement-breakpoint
CREATE INDEX `credentials_by_holder` ON `credentials` (`holder`);--> statement-breakpoint
CREATE TABLE `datasets` (
	`name` text PRIMARY KEY NOT NULL,
	`latest` integer NOT NULL,
	`settings` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `project_versions` (
	`project` text NOT NULL,
	`version` integer NOT NULL,
	`created_at` integer NOT NULL,
	`record` text NOT NULL,
	PRIMARY KEY(`project`, `version`)
);
--> statement-breakpoint
CREATE TABLE `projects` (
	`name` text PRIMARY KEY NOT NULL,
	`saved` integer NOT NULL,
	`latest` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `versions` (
	`dataset` text NOT NULL,
	`version` integer NOT NULL,
	`created_at` integer NOT NULL,
	`manifest_key` text NOT NULL,
	`record` text NOT NULL,
	PRIMARY KEY(`dataset`, `version`)
);
--> statement-breakpoint
CREATE TABLE `accepted_schemas` (
	`job` text NOT NULL,
	`dataset` text NOT NULL,
	`columns` text NOT NULL,
	PRIMARY KEY(`job`, `dataset`)
);
--> statement-breakpoint
CREATE TABLE `definitions` (
	`noun` text NOT NULL,
	`name` text NOT NULL,
	`definition` text NOT NULL,
	`updated_at` integer NOT NULL,
	PRIMARY KEY(`noun`, `name`)
);
--> statement-breakpoint
CREATE TABLE `facts` (
	`key` text PRIMARY KEY NOT NULL,
	`value` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `job_versions` (
	`id` text PRIMARY KEY NOT NULL,
	`job` text NOT NULL,
	`version` integer NOT NULL,
	`definition` text NOT NULL,
	`pins` text NOT NULL,
	`saved_at` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `job_versions_by_job` ON `job_versions` (`job`,`version`);--> statement-breakpoint
CREATE TABLE `jobs` (
	`name` text PRIMARY KEY NOT NULL,
	`type` text NOT NULL,
	`owner` text,
	`inactive_until` integer NOT NULL,
	`last_state` text,
	`last_finished_at` integer,
	`next_run_at` integer,
	`progress` text NOT NULL
);
--> statement-breakpoint
CREATE INDEX `jobs_by_type` ON `jobs` (`type`,`name`);--> statement-breakpoint
CREATE INDEX `jobs_by_owner` ON `jobs` (`owner`,`name`);--> statement-breakpoint
CREATE INDEX `jobs_by_activity` ON `jobs` (`inactive_until`,`name`);--> statement-breakpoint
CREATE INDEX `jobs_by_last_state` ON `jobs` (`last_state`,`name`);--> statement-breakpoint
CREATE INDEX `jobs_by_last_finish` ON `jobs` (`last_finished_at`);--> statement-breakpoint
CREATE INDEX `jobs_by_next_run` ON `jobs` (`next_run_at`);--> statement-breakpoint
CREATE TABLE `triggers` (
	`job` text NOT NULL,
	`position` integer NOT NULL,
	`trigger` text NOT NULL,
	`subject` text,
	`next_at` integer,
	`progress` text NOT NULL,
	PRIMARY KEY(`job`, `position`)
);
--> statement-breakpoint
CREATE INDEX `triggers_by_subject` ON `triggers` (`subject`);--> statement-breakpoint
CREATE INDEX `triggers_by_next_tick` ON `triggers` (`job`,`next_at`);--> statement-breakpoint
CREATE TABLE `uses` (
	`user_noun` text NOT NULL,
	`user_name` text NOT NULL,
	`noun` text NOT NULL,
	`name` text NOT NULL,
	`role` text NOT NULL,
	`version` integer
);
--> statement-breakpoint
CREATE INDEX `uses_by_user` ON `uses` (`user_noun`,`user_name`);--> statement-breakpoint
CREATE INDEX `uses_by_target` ON `uses` (`noun`,`name`);--> statement-breakpoint
CREATE TABLE `deliveries` (
	`id` text PRIMARY KEY NOT NULL,
	`job` text,
	`run_id` text,
	`state` text NOT NULL,
	`destination` text NOT NULL,
	`due_at` integer,
	`record` text NOT NULL
);
--> statement-breakpoint
CREATE INDEX `deliveries_by_due_time` ON `deliveries` (`destination`,`due_at`);--> statement-breakpoint
CREATE TABLE `destinations` (
	`key` text PRIMARY KEY NOT NULL,
	`not_before` integer NOT NULL,
	`disabled_as` text
);
--> statement-breakpoint
CREATE TABLE `project_drafts` (
	`name` text PRIMARY KEY NOT NULL,
	`tag` text NOT NULL,
	`based_on` integer,
	`updated_at` integer NOT NULL,
	`definition` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `job_drafts` (
	`job` text PRIMARY KEY NOT NULL,
	`definition` text NOT NULL,
	`revision` text NOT NULL,
	`based_on` integer NOT NULL,
	`saved_at` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `meters` (
	`month` text NOT NULL,
	`job` text NOT NULL,
	`task_ms` integer NOT NULL,
	`up_ms` integer NOT NULL,
	PRIMARY KEY(`month`, `job`)
);
--> statement-breakpoint
CREATE TABLE `standbys` (
	`id` text PRIMARY KEY NOT NULL,
	`job` text NOT NULL,
	`job_version_id` text NOT NULL,
	`draining` integer NOT NULL,
	`up_since` integer NOT NULL,
	`metered_until` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `standbys_by_job` ON `standbys` (`job`);--> statement-breakpoint
CREATE TABLE `test_versions` (
	`test_id` text NOT NULL,
	`dataset` text NOT NULL,
	`created_at` integer NOT NULL,
	`record` text NOT NULL,
	PRIMARY KEY(`test_id`, `dataset`)
);
--> statement-breakpoint
CREATE INDEX `test_versions_by_age` ON `test_versions` (`created_at`);--> statement-breakpoint
CREATE TABLE `alerts` (
	`id` text PRIMARY KEY NOT NULL,
	`record` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `backfills` (
	`id` text PRIMARY KEY NOT NULL,
	`job` text NOT NULL,
	`record` text NOT NULL
);
--> statement-breakpoint
CREATE INDEX `backfills_by_job` ON `backfills` (`job`,`id`);--> statement-breakpoint
CREATE TABLE `causes` (
	`key` text PRIMARY KEY NOT NULL,
	`run_id` text NOT NULL,
	`at` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `causes_by_age` ON `causes` (`at`);--> statement-breakpoint
CREATE TABLE `event_files` (
	`event` text NOT NULL,
	`path` text NOT NULL,
	`etag` text NOT NULL,
	PRIMARY KEY(`event`, `path`, `etag`)
);
--> statement-breakpoint
CREATE TABLE `free_retries` (
	`charged_to` text PRIMARY KEY NOT NULL,
	`used` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `logs` (
	`run_id` text NOT NULL,
	`end` integer NOT NULL,
	`text` text NOT NULL,
	PRIMARY KEY(`run_id`, `end`)
);
--> statement-breakpoint
CREATE TABLE `outbox` (
	`run_id` text PRIMARY KEY NOT NULL,
	`revision` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `publications` (
	`job` text NOT NULL,
	`step` text NOT NULL,
	`fingerprint` text NOT NULL,
	PRIMARY KEY(`job`, `step`)
);
--> statement-breakpoint
CREATE TABLE `runs` (
	`id` text PRIMARY KEY NOT NULL,
	`job` text NOT NULL,
	`stage` text,
	`parent_step` text,
	`record` text NOT NULL
);
--> statement-breakpoint
CREATE INDEX `runs_by_job` ON `runs` (`job`,`stage`,`id`) WHERE stage is not null;--> statement-breakpoint
CREATE INDEX `runs_by_stage` ON `runs` (`stage`,`id`) WHERE stage is not null;--> statement-breakpoint
CREATE INDEX `runs_by_parent` ON `runs` (`parent_step`) WHERE parent_step is not null;--> statement-breakpoint
CREATE TABLE `sequels` (
	`run_id` text PRIMARY KEY NOT NULL,
	`at` integer NOT NULL,
	`record` text NOT NULL
);
--> statement-breakpoint
CREATE INDEX `sequels_by_age` ON `sequels` (`at`);--> statement-breakpoint
CREATE TABLE `tasks` (
	`id` text PRIMARY KEY NOT NULL,
	`run_id` text,
	`step` text,
	`state` text NOT NULL,
	`heavy` integer NOT NULL,
	`writes` text NOT NULL,
	`lane` integer,
	`standby` text,
	`wake_on` text,
	`poked` integer NOT NULL,
	`record` text NOT NULL
);
--> statement-breakpoint
CREATE INDEX `tasks_by_state` ON `tasks` (`state`,`heavy`,`id`);--> statement-breakpoint
CREATE INDEX `tasks_by_run` ON `tasks` (`run_id`,`step`);--> statement-breakpoint
CREATE INDEX `tasks_by_signal` ON `tasks` (`wake_on`);--> statement-breakpoint
CREATE TABLE `timers` (
	`kind` text NOT NULL,
	`subject` text NOT NULL,
	`due_at` integer NOT NULL,
	PRIMARY KEY(`kind`, `subject`)
);
--> statement-breakpoint
CREATE INDEX `timers_by_time` ON `timers` (`due_at`);--> statement-breakpoint
CREATE TABLE `turns` (
	`dataset` text PRIMARY KEY NOT NULL,
	`task_id` text NOT NULL
);
