CREATE TABLE `replies` (
	`id` text PRIMARY KEY NOT NULL,
	`tenant_id` text,
	`started_at` integer NOT NULL,
	`sealed` text
);
--> statement-breakpoint
CREATE INDEX `replies_by_age` ON `replies` (`started_at`);