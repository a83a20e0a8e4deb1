CREATE TABLE `api_keys` (
	`hash` text PRIMARY KEY NOT NULL,
	`tenant_id` text NOT NULL,
	`created_at` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `memberships` (
	`email` text NOT NULL,
	`tenant_id` text NOT NULL,
	`joined` integer NOT NULL,
	`invitation` text,
	`invited_until` integer,
	`mailed` integer,
	PRIMARY KEY(`email`, `tenant_id`)
);
--> statement-breakpoint
CREATE UNIQUE INDEX `memberships_invitation_unique` ON `memberships` (`invitation`);--> statement-breakpoint
CREATE INDEX `memberships_by_tenant` ON `memberships` (`tenant_id`);--> statement-breakpoint
CREATE TABLE `tenants` (
	`id` text PRIMARY KEY NOT NULL,
	`name` text NOT NULL,
	`created_at` integer NOT NULL,
	`due_at` integer,
	`erased_at` integer
);
--> statement-breakpoint
CREATE INDEX `tenants_by_due_time` ON `tenants` (`due_at`);--> statement-breakpoint
CREATE INDEX `tenants_by_erasure` ON `tenants` (`erased_at`);--> statement-breakpoint
CREATE TABLE `audit_entries` (
	`tenant_id` text NOT NULL,
	`id` text NOT NULL,
	`at` integer NOT NULL,
	`actor` text NOT NULL,
	`key` text,
	`kind` text NOT NULL,
	`outcome` text NOT NULL,
	`method` text NOT NULL,
	`path` text NOT NULL,
	`address` text,
	`details` text,
	PRIMARY KEY(`tenant_id`, `id`)
);
--> statement-breakpoint
CREATE INDEX `audit_by_actor` ON `audit_entries` (`tenant_id`,`actor`,`id`);--> statement-breakpoint
CREATE TABLE `run_records` (
	`tenant_id` text NOT NULL,
	`id` text NOT NULL,
	`entry` text,
	PRIMARY KEY(`tenant_id`, `id`)
);
--> statement-breakpoint
CREATE TABLE `runs` (
	`tenant_id` text NOT NULL,
	`id` text NOT NULL,
	`revision` integer NOT NULL,
	`job` text NOT NULL,
	`type` text NOT NULL,
	`kind` text NOT NULL,
	`state` text NOT NULL,
	`started_at` integer,
	`finished_at` integer,
	`listed` text NOT NULL,
	PRIMARY KEY(`tenant_id`, `id`)
);
--> statement-breakpoint
CREATE INDEX `runs_by_job` ON `runs` (`tenant_id`,`job`,`id`);--> statement-breakpoint
CREATE INDEX `runs_by_state` ON `runs` (`tenant_id`,`state`,`id`);--> statement-breakpoint
CREATE INDEX `runs_by_type` ON `runs` (`tenant_id`,`type`,`id`);--> statement-breakpoint
CREATE INDEX `runs_by_kind` ON `runs` (`tenant_id`,`kind`,`id`);--> statement-breakpoint
CREATE INDEX `runs_by_start` ON `runs` (`tenant_id`,`started_at`,`id`);--> statement-breakpoint
CREATE INDEX `runs_by_finish` ON `runs` (`tenant_id`,`finished_at`,`id`);--> statement-breakpoint
CREATE TABLE `mailbox` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`tenant_id` text,
	`at` integer NOT NULL,
	`mail` text NOT NULL
);
--> statement-breakpoint
CREATE INDEX `mailbox_by_tenant` ON `mailbox` (`tenant_id`,`id`);--> statement-breakpoint
CREATE TABLE `accounts` (
	`id` text PRIMARY KEY NOT NULL,
	`created_at` integer NOT NULL,
	`updated_at` integer NOT NULL,
	`user_id` text NOT NULL,
	`account_id` text NOT NULL,
	`provider_id` text NOT NULL,
	`access_token` text,
	`refresh_token` text,
	`id_token` text,
	`access_token_expires_at` integer,
	`refresh_token_expires_at` integer,
	`scope` text,
	`password` text,
	FOREIGN KEY (`user_id`) REFERENCES `users`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `accounts_by_user` ON `accounts` (`user_id`);--> statement-breakpoint
CREATE INDEX `accounts_by_subject` ON `accounts` (`account_id`);--> statement-breakpoint
CREATE TABLE `attempts` (
	`subject` text PRIMARY KEY NOT NULL,
	`count` integer NOT NULL,
	`until` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `sessions` (
	`id` text PRIMARY KEY NOT NULL,
	`created_at` integer NOT NULL,
	`updated_at` integer NOT NULL,
	`user_id` text NOT NULL,
	`token` text NOT NULL,
	`expires_at` integer NOT NULL,
	`ip_address` text,
	`user_agent` text,
	FOREIGN KEY (`user_id`) REFERENCES `users`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE UNIQUE INDEX `sessions_token_unique` ON `sessions` (`token`);--> statement-breakpoint
CREATE INDEX `sessions_by_user` ON `sessions` (`user_id`);--> statement-breakpoint
CREATE TABLE `users` (
	`id` text PRIMARY KEY NOT NULL,
	`created_at` integer NOT NULL,
	`updated_at` integer NOT NULL,
	`name` text NOT NULL,
	`email` text NOT NULL,
	`email_verified` integer NOT NULL,
	`image` text
);
--> statement-breakpoint
CREATE UNIQUE INDEX `users_email_unique` ON `users` (`email`);--> statement-breakpoint
CREATE TABLE `verifications` (
	`id` text PRIMARY KEY NOT NULL,
	`created_at` integer NOT NULL,
	`updated_at` integer NOT NULL,
	`identifier` text NOT NULL,
	`value` text NOT NULL,
	`expires_at` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `verifications_by_identifier` ON `verifications` (`identifier`);