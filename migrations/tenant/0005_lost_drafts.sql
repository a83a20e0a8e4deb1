CREATE TABLE `lost_drafts` (
	`author` text NOT NULL,
	`revision` text NOT NULL,
	`kind` text NOT NULL,
	`name` text NOT NULL,
	`replaced_by` text,
	`replaced_at` integer NOT NULL,
	PRIMARY KEY(`author`, `revision`)
);
--> statement-breakpoint
ALTER TABLE `drafts` ADD `coauthors` text;--> statement-breakpoint
ALTER TABLE `earlier_drafts` ADD `coauthors` text;